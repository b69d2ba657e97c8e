package policy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gitopsbridge/pulumi-gitops-bridge/components/platform"
	"github.com/gitopsbridge/pulumi-gitops-bridge/components/stackconfig"
)

// A Finding is one breach of one rule.
type Finding struct {
	Rule     string
	Severity Severity
	// Subject is what an exception names: a resource, a setting, an Application or a file.
	Subject string
	Message string
	// Exception is the name of the one that made the finding a Note.
	Exception string
}

// A Judge applies the rules with the settings of one stack.
type Judge struct {
	settings    platform.Policy
	production  bool
	defaultTags map[string]string
	now         time.Time
	subjects    map[string]*regexp.Regexp
}

// NewJudge returns the judge of a stack, on a given day.
func NewJudge(spec platform.Spec, config stackconfig.Config, now time.Time) *Judge {
	var provider struct{ Tags map[string]any }
	_ = json.Unmarshal([]byte(config.Values["aws:defaultTags"]), &provider) // Unset, or for the AWS provider to refuse.
	j := &Judge{
		settings: spec.Policy, production: spec.Production(), now: now,
		defaultTags: map[string]string{}, subjects: map[string]*regexp.Regexp{},
	}
	for key, value := range provider.Tags {
		j.defaultTags[key] = fmt.Sprint(value)
	}
	for name, exception := range spec.Policy.Exceptions {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(cmp.Or(exception.Subject, "*")), `\*`, ".*")
		j.subjects[name] = regexp.MustCompile("(?s)^" + pattern + "$")
	}
	return j
}

// Severity returns a rule's severity in the stack.
func (j *Judge) Severity(rule Rule) Severity {
	byDefault := rule.elsewhere
	if j.production {
		byDefault = rule.production
	}
	return cmp.Or(Severity(j.settings.Severity[rule.Name]), byDefault)
}

// Resource judges a resource.
func (j *Judge) Resource(r Resource) []Finding {
	return j.apply(r.Name, func(rule Rule) []string {
		if rule.resource == nil {
			return nil
		}
		return rule.resource(j, r)
	})
}

// Source judges a repository or chart that subject deploys from.
func (j *Judge) Source(subject string, s Source) []Finding {
	return j.apply(subject, func(rule Rule) []string {
		if rule.source == nil {
			return nil
		}
		return rule.source(s)
	})
}

// Image judges the reference of an image that subject runs.
func (j *Judge) Image(subject, image string) []Finding {
	return j.apply(subject, func(rule Rule) []string {
		if rule.image == nil {
			return nil
		}
		return rule.image(image)
	})
}

// NotChecked says what the rules cannot tell about a resource, if anything.
func (j *Judge) NotChecked(r Resource) string {
	if version := beyondTable(r); version != "" && Severity(j.settings.Severity["supported-version"]) != Ignore {
		return "whether Kubernetes " + version + " is in standard support: it is newer than this release's table of dates"
	}
	return ""
}

func (j *Judge) apply(subject string, faults func(Rule) []string) []Finding {
	var findings []Finding
	for _, rule := range Rules {
		severity := j.Severity(rule)
		if severity == Ignore {
			continue
		}
		for _, message := range faults(rule) {
			f := Finding{Rule: rule.Name, Severity: severity, Subject: subject, Message: message}
			if f.Exception = j.exception(f); f.Exception != "" {
				f.Severity = Note
				f.Message += fmt.Sprintf(" (excepted by %s: %s)", f.Exception, strings.TrimSpace(j.settings.Exceptions[f.Exception].Reason))
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// Excepts reports whether the named exception covers a finding, even if another does too.
func (j *Judge) Excepts(name string, f Finding) bool {
	return j.settings.Exceptions[name].Rule == f.Rule && j.subjects[name].MatchString(f.Subject)
}

func (j *Judge) exception(f Finding) string {
	for _, name := range slices.Sorted(maps.Keys(j.subjects)) {
		if j.Excepts(name, f) {
			return name
		}
	}
	return ""
}
