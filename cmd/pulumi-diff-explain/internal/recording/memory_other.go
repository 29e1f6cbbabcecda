//go:build !linux

package recording

import "errors"

func inMemory() (*Recording, error) { return nil, errors.ErrUnsupported }
