package driver

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/diffexplain/diffexplain/internal/evidence/urns"
	"github.com/diffexplain/diffexplain/internal/output/report"
	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// ReadLog reads a gRPC log or a report. After an error, what comes before that place is still explained.
func (d *Driver) ReadLog(ctx context.Context, input io.Reader) error {
	err := eachEntry(ctx, input, d.read)
	if err == nil {
		return nil
	}
	d.isPartial = true
	if !errors.Is(err, grpclog.ErrCutOff) {
		d.Record.Abandon()
	}
	return err
}

func eachEntry(ctx context.Context, input io.Reader, read func(*grpclog.Entry) error) error {
	for entry, err := range grpclog.Entries(input) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := read(entry); err != nil {
			return &grpclog.Error{Line: entry.StartLine, Cause: err}
		}
	}
	return nil
}

func (d *Driver) read(entry *grpclog.Entry) error {
	d.EntriesRead++
	isPulumis := entry.Method != ""
	switch {
	case isPulumis:
		call, err := d.Record.Add(entry)
		if call != nil {
			d.startEarly(call)
		}
		return err
	case d.options.Live != nil:
		d.readHandoff(entry.Text)
		return nil
	default:
		return d.readReportLine(entry.Text)
	}
}

func (d *Driver) readReportLine(text []byte) error {
	line, err := report.Parse(text)
	if errors.Is(err, report.ErrNoLine) {
		return nil
	}
	if err != nil {
		return err
	}
	d.ReportLines++
	if !d.options.Values {
		line.Values, line.IsSecret = nil, false
	}
	if line.Cause != "" {
		d.reported = append(d.reported, &line)
	}
	return nil
}

// previewAgain returns the record of a second preview, or nil if none is wanted or it could show nothing.
func (d *Driver) previewAgain(ctx context.Context) (*record.Record, error) {
	if d.options.Live.PreviewAgain == nil || !d.hasInputsToCompare() {
		return nil, nil
	}
	second := record.New()
	err := d.options.Live.PreviewAgain(ctx, func(input io.Reader) (isWhole bool, err error) {
		err = eachEntry(ctx, input, func(entry *grpclog.Entry) error {
			_, err := second.Add(entry)
			return err
		})
		operations := second.Operations()
		return err == nil && len(operations) > 0 && operations[len(operations)-1].Succeeded, err
	})
	return second, err
}

func (d *Driver) hasInputsToCompare() bool {
	mayBeEdited := func(declared *record.Declaration) bool {
		return declared.Recorded != "" && !declared.IsUnchanged() && !urns.IsStack(declared.URN)
	}
	return slices.ContainsFunc(d.Record.Operations(), func(o *record.Operation) bool { return slices.ContainsFunc(o.Declarations(), mayBeEdited) })
}
