package bridge

import "strings"

var partitionOfPrefix = map[string]string{
	"cn-":      "aws-cn",
	"us-gov-":  "aws-us-gov",
	"us-iso-":  "aws-iso",
	"us-isob-": "aws-iso-b",
	"eu-isoe-": "aws-iso-e",
	"us-isof-": "aws-iso-f",
	"eusc-":    "aws-eusc",
}

// Partition returns the AWS partition of a region, as ARNs spell it.
func Partition(region string) string {
	for prefix, partition := range partitionOfPrefix {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return "aws"
}
