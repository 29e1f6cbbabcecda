//go:build live

package integration

import "testing"

// BenchmarkRunOnRealProviders uses the platform suite. Two of its 34 resources have a permanent diff, until they are cured.
func BenchmarkRunOnRealProviders(b *testing.B) {
	p := newPlay(b, readSuite("testdata/live/platform.yaml"))
	p.stack.write(p.program)
	p.stack.run("up")
	// One resource settles only with its first update.
	p.stack.run("up", "--target", "**::template")
	b.Run("every-tenth-differs", func(b *testing.B) { p.stack.benchmarkRun(b, "confirmed") })
	p.cure(liveStep{}, p.stack.explainSteps("preview"))
	b.Run("nothing-to-explain", func(b *testing.B) { p.stack.benchmarkRun(b, "Nothing to explain") })
	// A replacement makes the command start the AWS provider again, which is the slowest.
	p.stack.write(p.edited(liveStep{Cases: []liveCase{{Resource: "logs", Set: values{"name": "renamed"}}}}))
	b.Run("one-replacement", func(b *testing.B) { p.stack.benchmarkRun(b, "forces replacement") })
}
