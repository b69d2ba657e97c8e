package policy

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	eksCluster   = "aws:eks/cluster:Cluster"
	eksNodeGroup = "aws:eks/nodeGroup:NodeGroup"
)

func openEndpoint(_ *Judge, r Resource) []string {
	config := at[map[string]any](r.Inputs, "vpcConfig")
	if r.Type != eksCluster || config == nil {
		return nil
	}
	// EKS's defaults are a public endpoint, and 0.0.0.0/0.
	public, said := config["endpointPublicAccess"]
	ranges, listed := config["publicAccessCidrs"]
	if said && public != true || listed && ranges == nil || len(list(ranges)) > 0 && !slices.ContainsFunc(texts(ranges), vast) {
		return nil
	}
	return []string{"the API endpoint is open to the whole internet; list the ranges that deploy to it in " +
		"cluster.publicAccessCidrs, or set cluster.publicEndpoint to false"}
}

// vast also catches the internet written in halves, as 0.0.0.0/1 and 128.0.0.0/1. No one holds more than a /8.
func vast(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err == nil && prefix.Bits() < 8
}

// standardSupport has the day on which EKS's standard support ends, by minor version.
var standardSupport = map[int]string{
	31: "2025-11-26", 32: "2026-03-23", 33: "2026-07-29", 34: "2026-12-02", 35: "2027-03-27", 36: "2027-08-02",
}

const oldestMinor = 31

func minorVersion(r Resource) (int, bool) {
	minor, err := strconv.Atoi(strings.TrimPrefix(at[string](r.Inputs, "version"), "1."))
	return minor, err == nil && (r.Type == eksCluster || r.Type == eksNodeGroup)
}

func supportedVersion(j *Judge, r Resource) []string {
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

// beyondTable returns a resource's Kubernetes version if the end of its support is not known.
func beyondTable(r Resource) string {
	if minor, ok := minorVersion(r); ok && minor > oldestMinor && standardSupport[minor] == "" {
		return fmt.Sprint("1.", minor)
	}
	return ""
}
