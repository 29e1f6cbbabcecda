package grpclog

import (
	"errors"
	"iter"
)

// batchBytes is how much is handed over at once. A goroutine switch costs about as much as reading a small entry.
const batchBytes = 256 << 10

// ErrInternal stands for a panic of ours, whose value may hold anything.
var ErrInternal = errors.New("an internal error occurred; please report it")

// Ahead reads entries on another core, at most two batches ahead. It suits a log that is all there: an entry waits
// for its batch to fill.
func Ahead(entries iter.Seq2[*Entry, error]) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		batches, stopped := make(chan []*Entry, 1), make(chan struct{})
		defer close(stopped)
		var err error
		go func() {
			defer close(batches)
			err = inBatches(entries, func(batch []*Entry) bool {
				select {
				case batches <- batch:
					return true
				case <-stopped:
					return false
				}
			})
		}()
		for batch := range batches {
			for _, entry := range batch {
				if !yield(entry, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func inBatches(entries iter.Seq2[*Entry, error], send func([]*Entry) bool) (failure error) {
	var batch []*Entry
	defer func() {
		if recover() != nil {
			failure = ErrInternal
		}
		send(batch)
	}()
	bytes := 0
	for entry, err := range entries {
		if err != nil {
			return err
		}
		entry.Fields()
		if batch, bytes = append(batch, entry), bytes+entry.Bytes(); bytes >= batchBytes {
			if !send(batch) {
				return nil
			}
			batch, bytes = nil, 0
		}
	}
	return nil
}
