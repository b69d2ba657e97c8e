package awsplugin

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// nameProperties are the inputs that pulumi-aws would fill with a generated name.
var nameProperties = []string{"name", "bucket", "fargateProfileName", "nodeGroupName", "targetId"}

// deletesFirst reports whether pulumi-aws deletes a resource before it makes the replacement. The bridge never does.
//
// It does so when the program fixed the name, as the two cannot exist at once; and for a policy
// attachment, as deleting the old one would undo the new.
func deletesFirst(token string, inputs *structpb.Struct) bool {
	if strings.HasPrefix(token, "aws:iam/") && strings.HasSuffix(token, "PolicyAttachment") {
		return true
	}
	return slices.ContainsFunc(nameProperties, func(name string) bool { return isSet(inputs, name) })
}

// withholdName keeps the bridge from generating a name beside a name prefix, which the provider
// would refuse. The bridge takes a null for a name that was given.
func withholdName(inputs *structpb.Struct) {
	if isSet(inputs, "namePrefix") && !isSet(inputs, "name") {
		inputs.Fields["name"] = structpb.NewNullValue()
	}
}

func isSet(inputs *structpb.Struct, name string) bool {
	value, ok := inputs.GetFields()[name]
	_, null := value.GetKind().(*structpb.Value_NullValue)
	return ok && !null
}
