//go:build !linux

package recording

import "errors"

func inMemory() (*Recording, error) { return nil, errors.ErrUnsupported }

func scratchInMemory() (File, error) { return File{}, errors.ErrUnsupported }
