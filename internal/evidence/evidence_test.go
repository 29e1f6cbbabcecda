package evidence

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"gopkg.in/yaml.v3"
)

func valueOf(v any) *Value {
	converted := FromGo(v)
	return &converted
}

func TestRespelling(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":1,"b":[1,2]}`, "{\n \"b\": [1, 2.0],\n \"a\": 1\n}", JSON},
		{`{"a":[1,2]}`, `{"a":[2,1]}`, Order},
		{`{"a":[1,2]}`, `{"a":[2,3]}`, ""},
		{"Two  Words", "two words", Case},
		{"a,b", "a, b", Whitespace},
		{"example.com", "Example.com.", Trailing},
		{"logs/", "logs", Trailing},
		{"/", ".", ""},
		{"2040-01-01", "2040-01-01 00:00:00+00", Time},
		{"2040-01-01T02:00:00+02:00", "2040-01-01T00:00:00.000Z", Time},
		{"2040-01-01T02:00:00Z", "2040-01-01 02:00:00 PST", ""},
		{"2040-01-01", "2040-01-02", ""},
		{"90m", "1h30m0s", Duration},
		{"P1DT1H", "25h", Duration},
		{"3600", "1h", Duration},
		{"1h", "1m", ""},
		{"P1M", "1m", ""},
		{`{"a":null}`, `{}`, ""},
		{`{"a":"x y"}`, `{"a":"x  y"}`, ""},
		{`{"a":9007199254740993}`, `{"a":9007199254740992}`, ""},
		{"a: 1\nb: 2\n", `{"b":2,"a":1}`, YAML},
		{"a: 1\n---\nb: 2\n", "a: 1\n---\nb: 3\n", ""},
		{"a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n", ""},
		{"a: 1\nb: 2\n", "a: 1\nb: 2", Whitespace},
		{"a: &x {b: 1}\nc: *x\n", `{"a":{"b":1},"c":{"b":1}}`, YAML},
		{"a: &x {b: 1, c: 1}\nd: {<<: *x, c: 2}\n", `{"a":{"b":1,"c":1},"d":{"b":1,"c":2}}`, YAML},
		{"a: &x [*x]\nb: 1\n", "b: 1\na: &x [*x]\n", ""},
		{"a: 1\na: 2\n", "a: 2\na: 1\n", ""},
		{"1: a\n2: b\n", "2: b\n1: a\n", ""},
		{"a: '1'\nb: 2\n", "a: 1\nb: 2\n", ""},
		{"ab c", "a bc", ""},
		{"a b", "ab", ""},
		{"line\r\nline", "line\nline", Whitespace},
		{"1e3", "1000", Numeral},
		{"1e999999999", "1e999999998", ""},
		{"a, b", "b, a", Order},
		{"a,a,b", "a,b,b", ""},
	} {
		if got := new(Documents).Respelling(valueOf(c[0]), valueOf(c[1])); got != c[2] {
			t.Errorf("Respelling(%q, %q) = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestCompareDocuments(t *testing.T) {
	for other, want := range map[string]DocumentRelation{
		`{"a":[{"b":1}]}`: EqualDocuments, `{"a":[{"z":0},{"b":1,"c":2}]}`: SecondAdds, "a:\n- b: 1\nc: 2\n": SecondAdds,
		`{"a":[]}`: FirstAdds, `{"a":[{"b":2}]}`: DifferentDocuments, "prose": NotDocuments,
	} {
		if got := new(Documents).Compare(valueOf(`{"a": [{"b": 1}]}`), valueOf(other)); got != want {
			t.Errorf("against %q: %v, want %v", other, got, want)
		}
	}
}

func TestPathsAreSpelledAsPulumiSpellsThem(t *testing.T) {
	for _, key := range []string{"plain", "with-dash", "a.b", `quo"te`, "*", "0", "[", "é", "new\nline"} {
		path := Path{Key("top"), Index(2), Key(key), Key("end")}
		want := resource.PropertyPath{"top", 2, key, "end"}.String()
		if got := path.String(); got != want || !slices.Equal(ParsePath(got), path) {
			t.Errorf("%q is spelled %s, want %s, and reads back as %v", key, got, want, ParsePath(got))
		}
	}
}

func TestByteStringsAndReferencesAreComparedByWhatTheyHold(t *testing.T) {
	bytes := func(base64 string) any { return map[string]any{resource.SigKey: byteStringSig, "value": base64} }
	component := func(urn string) any {
		return map[string]any{resource.SigKey: resource.ResourceReferenceSig, "urn": urn}
	}
	custom := map[string]any{resource.SigKey: resource.ResourceReferenceSig, "urn": "a", "id": "b"}
	decode := func(v any) *Value {
		bag, _ := structpb.NewStruct(map[string]any{"value": v})
		return new(Decoder).Decode(bag)
	}
	for _, c := range []struct {
		a, b  any
		equal bool
	}{
		{bytes("/w=="), bytes("/g=="), false}, {bytes("/w=="), bytes("/w=="), true}, {bytes("YQ=="), "a", true},
		{component("a"), component("b"), false}, {component("a"), component("a"), true}, {component("a"), nil, false},
		{custom, "b", true}, {custom, component("a"), false},
	} {
		if Equal(decode(c.a), decode(c.b), nil) != c.equal {
			t.Errorf("%v and %v: equal is not %v", c.a, c.b, c.equal)
		}
	}
}

func TestAValueDoesNotPrint(t *testing.T) {
	v := valueOf(map[string]any{"CANARY": []any{"CANARY", 8675309}})
	if text := fmt.Sprintf("%v %+v %#v %s %q", v, *v, v, v.Field("CANARY").Index(0), []*Value{v}); strings.Contains(text, "CANARY") || strings.Contains(text, "867") {
		t.Error(text)
	}
}

func TestAlignmentFindsEveryElementAgain(t *testing.T) {
	random, set := rand.New(rand.NewPCG(1, 0)), &Schema{Traits: Traits{Type: SetType}}
	for range 200 {
		count := 1 + random.IntN(60)
		order := random.Perm(count)
		from, to := make([]*Value, count), make([]*Value, count)
		for i, j := range order {
			from[i] = valueOf(map[string]any{"name": fmt.Sprint("n", i), "mode": random.IntN(3)})
			to[j] = valueOf(map[string]any{"name": fmt.Sprint("N", i), "mode": "other", "output": j})
		}
		if got := NewProfile(from, set).Align(NewProfile(to, set)).To; !slices.Equal(got, order) {
			t.Fatalf("paired %v, want %v", got, order)
		}
	}
}

func TestPatchMakesAllEditsAgainstTheOriginalIndexes(t *testing.T) {
	bag := func(list ...any) *structpb.Struct {
		built, _ := structpb.NewStruct(map[string]any{"list": list})
		return built
	}
	original := bag("a", "b", "c")
	got := Patch(original, []Edit{
		{Path: ParsePath("list[0]")}, {Path: ParsePath("list[2]"), Value: valueOf("z")}, {Path: ParsePath("list[1]"), Value: valueOf("new"), Insert: true},
	}, nil, true)
	if !proto.Equal(got, bag("b", "new", "z")) || !proto.Equal(original, bag("a", "b", "c")) {
		t.Errorf("%v became %v", original, got)
	}
}

func TestParsingStopsWhenTheAllowanceIsSpentAndResumes(t *testing.T) {
	list := strings.Repeat("1,", fullAllowance/3)
	a, b := valueOf("["+list+"1]"), valueOf("[1.0,"+list[2:]+"1]")
	var allowance Allowance
	var got []string
	for call := range fullAllowance/allowancePerCall + 2 {
		if documents := allowance.ForCall(); call < 2 || call > fullAllowance/allowancePerCall {
			got = append(got, documents.Respelling(a, b))
		}
	}
	if !slices.Equal(got, []string{JSON, "", JSON}) {
		t.Errorf("%q", got)
	}
}

// FuzzParseDocument holds the YAML reader against yaml.v3's own decoding, which is too slow to use on large texts.
func FuzzParseDocument(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [1, 2.5, ~]}\nc: *x\nd: {<<: [*x], e: 2001-01-01}\n", `{"a":[1e3,"\u00e9",null]}`, "- ? a\n  : !!str 1\n- |\n  text\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed := new(Documents).parse(text)
		if parsed == nil {
			return
		}
		if parsed.values > fullAllowance+len(text)*2 || !within(&parsed.Value, &parsed.Value) && !strings.Contains(strings.ToLower(text), ".nan") {
			t.Errorf("%d values, or it is not within itself", parsed.values)
		}
		var tree any
		if parsed.format == YAML && yaml.Unmarshal([]byte(text), &tree) == nil {
			if reference := FromGo(tree); reference.count() != parsed.values && !strings.Contains(text, "<<") {
				t.Errorf("%d values, where yaml.v3 finds %d", parsed.values, reference.count())
			}
		}
	})
}

func TestPatternsCoverAndTouch(t *testing.T) {
	patterns := ParsePatterns([]string{"a[*].b", "a[1].c.d", "m.*", ""})
	for path, want := range map[string]string{"a[2].b.x": "a[*].b true", "a[1].c": " true", "a[2].c": " false", "m.k": "m[*] true", "z": " false"} {
		covering, _ := patterns.Covering(ParsePath(path))
		if got := fmt.Sprint(covering, " ", patterns.Touches(ParsePath(path))); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestOnlyTheVerySameBagsAreIdentical(t *testing.T) {
	values := []any{
		nil, "", "a", "1", 0, 1, false, true, []any{}, []any{nil}, []any{"a"}, []any{"a", "b"}, []any{"b", "a"},
		map[string]any{}, map[string]any{"a": nil}, map[string]any{"b": nil}, map[string]any{"a": "x"},
		map[string]any{"a": "x", DefaultsKey: []any{}}, map[string]any{"a": "x", DefaultsKey: []any{"a"}},
	}
	bag := func(value any) *structpb.Struct {
		built, _ := structpb.NewStruct(map[string]any{"value": value})
		return built
	}
	for i, a := range values {
		for j, b := range values {
			if Identical(bag(a), bag(b)) != (i == j) {
				t.Errorf("%#v and %#v: identical is not %v", a, b, i == j)
			}
		}
	}
	if Identical(nil, nil) || Identical(&structpb.Struct{}, nil) {
		t.Error("a bag that was not sent is taken for an empty one")
	}
}
