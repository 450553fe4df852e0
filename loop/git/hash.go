package git

import (
	"crypto"
	_ "crypto/sha256" // go-git looks it up by name.
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/hash"
)

// objectFormat is the hash that names a repository's objects. IDs are strings here, since a plumbing.Hash
// has room for only one of the two formats in any one program.
type objectFormat crypto.Hash

// formatOf tells the format from any ID.
func formatOf(id string) objectFormat {
	if len(id) == hex.EncodedLen(crypto.SHA256.Size()) {
		return objectFormat(crypto.SHA256)
	}
	return objectFormat(crypto.SHA1)
}

// formatNamed tells the format from a repository's extensions.objectFormat.
func formatNamed(name string) objectFormat {
	if name == objectFormat(crypto.SHA256).name() {
		return objectFormat(crypto.SHA256)
	}
	return objectFormat(crypto.SHA1)
}

func (f objectFormat) idSize() int { return crypto.Hash(f).Size() }

func (f objectFormat) zeroID() string { return strings.Repeat("0", hex.EncodedLen(f.idSize())) }

// name is the format as git's options spell it.
func (f objectFormat) name() string {
	return strings.ToLower(strings.ReplaceAll(crypto.Hash(f).String(), "-", ""))
}

// isID reports whether the text is a whole ID.
func (f objectFormat) isID(text string) bool {
	id, err := hex.DecodeString(text)
	return err == nil && len(id) == f.idSize()
}

// blobHasher gives a blob's ID once it has been written size bytes.
func (f objectFormat) blobHasher(size int64) hash.Hash {
	hasher := hash.New(crypto.Hash(f))
	fmt.Fprintf(hasher, "%s %d\x00", plumbing.BlobObject, size)
	return hasher
}

// hashFile is the ID that a regular file's bytes have with no conversion.
func (f objectFormat) hashFile(path string) (id string, size int64, err error) {
	file, size, err := openRegular(path)
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = file.Close() }()
	hasher := f.blobHasher(size)
	if _, err := io.Copy(hasher, file); err != nil {
		return "", 0, err
	}
	return hex.EncodeToString(hasher.Sum(nil)), size, nil
}

// openRegular opens a file that an agent may have swapped for a link, or for a pipe that never ends.
func openRegular(path string) (file *os.File, size int64, err error) {
	file, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	return file, info.Size(), nil
}

// readRegular is the text of such a file, or "".
func readRegular(path string) string {
	file, _, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(file)
	return string(data)
}
