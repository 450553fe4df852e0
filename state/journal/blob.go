package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"oac-guard/state/home"
)

func (j *Journal) blobPath(sum string) string { return filepath.Join(j.Dir, "blobs", sum) }

// Put stores what is too large to repeat in records, under its SHA-256.
func (j *Journal) Put(data []byte) (sum string, err error) {
	sum = home.Sum(data)
	if err := os.MkdirAll(filepath.Dir(j.blobPath(sum)), 0o700); err != nil {
		return "", err
	}
	return sum, renameio.WriteFile(j.blobPath(sum), data, 0o600)
}

// Get gives back exactly what Put stored.
func (j *Journal) Get(sum string) ([]byte, error) {
	data, err := os.ReadFile(j.blobPath(sum))
	changed := err == nil && home.Sum(data) != sum
	if changed || errors.Is(err, fs.ErrNotExist) {
		return nil, tamperedf("the stored copy of what you approved was changed or removed")
	}
	return data, err
}
