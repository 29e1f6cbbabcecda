package plugins

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/diffexplain/diffexplain/internal/record"
	"github.com/diffexplain/diffexplain/internal/record/grpclog"
)

// OtherVersion returns the launch of another version of a provider, if that is installed. Nothing is downloaded.
func OtherVersion(launch record.Launch, version semver.Version) (record.Launch, error) {
	if launch.Parameters != "" {
		return otherTerraformProvider(launch, version)
	}
	spec := workspace.PluginDescriptor{Kind: apitype.ResourcePlugin, Name: launch.Name, Version: &version}
	folder, err := spec.DirPath()
	if err != nil || !workspace.HasPlugin(spec) {
		return launch, errors.New("it is not installed; `pulumi plugin install resource " + launch.Name + " " + version.String() + "` does that")
	}
	launch.Plugin = record.Plugin{Name: launch.Name, Version: version.String(), Folder: folder}
	return launch, nil
}

// otherTerraformProvider gives the dynamic provider the path of a program in its own cache. Given a version, it would
// download what it lacks.
func otherTerraformProvider(launch record.Launch, version semver.Version) (record.Launch, error) {
	var request pulumirpc.ParameterizeRequest
	var parameters map[string]json.RawMessage
	var remote struct{ URL string }
	if grpclog.Exactly([]byte(launch.Parameters), &request) != nil || json.Unmarshal(request.GetValue().GetValue(), &parameters) != nil ||
		json.Unmarshal(parameters["remote"], &remote) != nil || !filepath.IsLocal(remote.URL) {
		return launch, errors.New("its parameters name no provider in a Terraform registry")
	}
	cache, _ := workspace.GetPulumiPath("dynamic_tf_plugins") // Without it nothing is found.
	folder := filepath.Join(cmp.Or(os.Getenv("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR"), cache), remote.URL, version.String(), runtime.GOOS+"_"+runtime.GOARCH)
	if _, err := os.Stat(folder); err != nil {
		return launch, errors.New("it is not installed; `pulumi package get-schema " + launch.Name + " " + remote.URL + " " + version.String() + "` fetches it")
	}
	// The dynamic provider looks in the path's folder for a program whose name starts so.
	name := remote.URL[strings.LastIndex(remote.URL, "/")+1:]
	delete(parameters, "remote")
	parameters["local"], _ = json.Marshal(map[string]string{"path": filepath.Join(folder, "terraform-provider-"+name)})
	request.GetValue().Value, _ = json.Marshal(parameters)
	text, err := protojson.Marshal(&request)
	launch.Parameters = string(text)
	return launch, err
}
