package evidence

import (
	"hash/maphash"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"google.golang.org/protobuf/types/known/structpb"
)

// FileDetail is the detail of an edit to an asset's content.
const FileDetail = "file"

// File is what is known of an asset besides the hash of its content.
type File struct {
	// Place is a fingerprint of its path or URL. It is 0 for one that the program spells out, and in a Diff, which gets only the hash.
	Place     uint32
	IsArchive bool
}

// File describes an asset, and is empty for any other value.
func (v *Value) File() File {
	if v == nil {
		return File{}
	}
	return File{v.place, v.isArchive}
}

func decodeFile(signature string, fields map[string]*structpb.Value) Value {
	file := Value{kind: Asset, text: fields["hash"].GetStringValue(), isArchive: signature == sig.ArchiveSig}
	if place := fields["path"].GetStringValue() + fields["uri"].GetStringValue(); place != "" {
		file.place = max(1, uint32(maphash.String(seed, place)))
	}
	return file
}

func isFile(fields map[string]*structpb.Value) bool {
	signature := fields[resource.SigKey].GetStringValue()
	return signature == sig.AssetSig || signature == sig.ArchiveSig
}
