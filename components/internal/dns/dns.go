// Package dns knows the domains of AWS's endpoints.
package dns

import (
	"cmp"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

var suffixes = map[string]string{
	"aws-cn": "amazonaws.com.cn", "aws-iso": "c2s.ic.gov", "aws-iso-b": "sc2s.sgov.gov",
	"aws-iso-e": "cloud.adc-e.uk", "aws-iso-f": "csp.hci.ic.gov", "aws-eusc": "amazonaws.eu",
}

// Suffix returns the domain of a region's endpoints.
func Suffix(region string) string { return cmp.Or(suffixes[bridge.Partition(region)], "amazonaws.com") }
