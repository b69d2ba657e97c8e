package emulator

import (
	"maps"
	"net/http"
	"strings"
	"unicode/utf8"
)

func validTag(key, value string) bool {
	return key != "" && utf8.RuneCountInString(key) <= 128 && utf8.RuneCountInString(value) <= 256 && !strings.HasPrefix(strings.ToLower(key), "aws:")
}

func (r *record) tag(tags map[string]string) error {
	merged := maps.Clone(r.Tags)
	for key, value := range tags {
		if !validTag(key, value) {
			return invalid("The tag %q is not valid.", key)
		}
		merged[key] = value
	}
	if len(merged) > 50 {
		return invalid("A resource can have at most 50 tags.")
	}
	r.Tags = merged
	return nil
}

// records lists the cluster and its parts by ARN.
func (c *cluster) records() map[string]*record {
	records := map[string]*record{c.ARN: &c.record}
	for _, g := range c.nodeGroups {
		records[g.ARN] = &g.record
	}
	for _, p := range c.fargateProfiles {
		records[p.ARN] = &p.record
	}
	for _, a := range c.addons {
		records[a.ARN] = &a.record
	}
	for _, e := range c.entries {
		records[e.ARN] = &e.record
	}
	for _, p := range c.podIdentities {
		records[p.ARN] = &p.record
	}
	return records
}

func (em *Emulator) onTags(serve func(*eksCall, *record) (answer, error)) func(*eksCall) (answer, error) {
	return func(c *eksCall) (answer, error) {
		for _, cl := range em.clusters {
			if r := cl.records()[c.subject]; r != nil && cl.scope == c.scope {
				return serve(c, r)
			}
		}
		return nil, failure(http.StatusNotFound, "NotFoundException")("No resource found for ARN: %s.", c.subject)
	}
}

func listTags(_ *eksCall, r *record) (answer, error) { return answer{"tags": r.Tags}, nil }

func addTags(c *eksCall, r *record) (answer, error) {
	var in struct{ Tags map[string]string }
	c.decode(&in)
	return answer{}, r.tag(in.Tags)
}

func removeTags(c *eksCall, r *record) (answer, error) {
	for _, key := range c.params["tagKeys"] {
		delete(r.Tags, key)
	}
	return answer{}, nil
}
