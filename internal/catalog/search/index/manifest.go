package index

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"time"
)

// manifest lists the segments and dictionaries of the index, and identifies the database state that they represent.
type manifest struct {
	Format         int // segment.FormatVersion
	DocumentFormat int // documentFormatVersion
	Database       string
	Position       int64     // in the change log
	ChangedAt      time.Time // of the change log entry at Position
	Segments       []*segmentInfo
}

// A manifest's file name consists of its generation and its checksum.
const manifestNameFormat = "%012d-%08x" + manifestSuffix

func parseManifestName(name string) (generation int64, checksum uint32, ok bool) {
	if _, err := fmt.Sscanf(name, manifestNameFormat, &generation, &checksum); err != nil {
		return 0, 0, false
	}

	return generation, checksum, name == fmt.Sprintf(manifestNameFormat, generation, checksum)
}

// findLatestManifest returns the name of the manifest with the highest generation, or "" if there is none.
func (d directory) findLatestManifest() (string, error) {
	entries, err := os.ReadDir(string(d))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("list the search index files: %w", err)
	}

	for _, entry := range slices.Backward(entries) {
		if _, _, ok := parseManifestName(entry.Name()); ok {
			return entry.Name(), nil
		}
	}

	return "", nil
}

// readManifest returns errSaveRequired if the manifest is missing or corrupt.
func (d directory) readManifest(name string) (manifest, error) {
	_, checksum, ok := parseManifestName(name)
	if !ok {
		return manifest{}, errSaveRequired
	}

	content, err := os.ReadFile(d.joinPath(name))
	if err != nil || crc32.ChecksumIEEE(content) != checksum {
		return manifest{}, errSaveRequired
	}

	var saved manifest
	if err := gob.NewDecoder(bytes.NewReader(content)).Decode(&saved); err != nil {
		return manifest{}, errSaveRequired
	}

	return saved, nil
}

// commitManifest writes next as the generation after previousName, and deletes the files that it does not list.
func (d directory) commitManifest(previousName string, next manifest) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(next); err != nil {
		return fmt.Errorf("encode manifest: %w", err)
	}

	previousGeneration, _, _ := parseManifestName(previousName)
	name := fmt.Sprintf(manifestNameFormat, previousGeneration+1, crc32.ChecksumIEEE(content.Bytes()))
	tempPath := d.joinPath(name + tempSuffix)

	if err := os.WriteFile(tempPath, content.Bytes(), 0o600); err != nil {
		return err
	}

	if err := os.Rename(tempPath, d.joinPath(name)); err != nil {
		return err
	}

	referenced := map[string]bool{name: true}
	for _, info := range next.Segments {
		referenced[info.File] = true
		referenced[info.Dictionary.File] = true
	}

	return d.deleteFilesExcept(referenced)
}
