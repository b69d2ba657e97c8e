package rules

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/inventory"
)

const supportRule = "supported-version"

// standardSupport has the day on which EKS's standard support ends, by minor version.
var standardSupport = map[int]string{
	31: "2025-11-26", 32: "2026-03-23", 33: "2026-07-29", 34: "2026-12-02", 35: "2027-03-27", 36: "2027-08-02",
}

const oldestMinor = 31

func minorVersion(r inventory.Resource) (int, bool) {
	minor, err := strconv.Atoi(strings.TrimPrefix(valueAt[string](r.Inputs, "version"), "1."))
	return minor, err == nil && (r.Type == eksCluster || r.Type == eksNodeGroup)
}

func supportedVersion(j *Judge, r inventory.Resource) []string {
	minor, ok := minorVersion(r)
	end, listed := standardSupport[minor]
	switch {
	case ok && minor < oldestMinor:
		return []string{fmt.Sprintf("Kubernetes 1.%d has left EKS's standard support; upgrade, one minor version at a time", minor)}
	case ok && listed && j.now.UTC().Format(time.DateOnly) >= end:
		return []string{fmt.Sprintf("Kubernetes 1.%d left EKS's standard support on %s; upgrade, one minor version at a time", minor, end)}
	}
	return nil
}

// unknownSupport says so if the end of support of a resource's Kubernetes version matters, and is not known.
func (j *Judge) unknownSupport(r inventory.Resource) string {
	minor, ok := minorVersion(r)
	if !ok || minor <= oldestMinor || standardSupport[minor] != "" || j.policy.Severity[supportRule] == string(finding.Ignore) {
		return ""
	}
	return fmt.Sprintf("whether Kubernetes 1.%d is in standard support: it is newer than this release's table of dates", minor)
}
