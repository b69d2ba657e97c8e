// Package sarif writes findings in SARIF 2.1.0, which code review tools show beside the lines that they are about.
package sarif

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/check"
)

// A Log is a SARIF file.
type Log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    []run  `json:"runs"`
}

type run struct {
	Tool struct {
		Driver driver `json:"driver"`
	} `json:"tool"`
	Results []result `json:"results"`
}

type driver struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Rules   []rule `json:"rules"`
}

type rule struct {
	ID               string `json:"id"`
	ShortDescription text   `json:"shortDescription"`
}

type text struct {
	Text string `json:"text"`
}

type result struct {
	RuleID       string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      text              `json:"message"`
	Locations    []location        `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type location struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// New returns the log of some findings. GitHub refuses a result with no file, so such a one is put on fallback.
func New(version string, rules []check.Rule, findings []check.Folded, fallback string) Log {
	r := run{Results: []result{}}
	r.Tool.Driver = driver{Name: "gitops-bridge", Version: version}
	for _, known := range rules {
		r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, rule{known.ID, text{known.Summary}})
	}
	for _, f := range findings {
		level, message := string(f.Severity), f.Message
		if !slices.Contains([]check.Severity{check.Error, check.Warning}, f.Severity) {
			level = "note"
		}
		if f.Severity == check.NotChecked {
			message = "not checked: " + message
		}
		if info, err := os.Stat(f.File); err != nil || info.IsDir() {
			if f.File != "" {
				message = f.Where() + ": " + message
			}
			f.Place = check.Place{File: fallback}
		}
		var at location
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = uri(f.File), max(f.Line, 1)
		// Without the line or the stacks, so that an alert survives an edit above it and a new stack.
		fingerprint := sha256.Sum256([]byte(f.Rule + "\x00" + at.Physical.Artifact.URI + "\x00" + f.Message))
		if subject := f.Subject(); subject != "" {
			message += " (" + subject + ")"
		}
		r.Results = append(r.Results, result{f.Rule, level, text{message}, []location{at}, map[string]string{"finding/v1": fmt.Sprintf("%x", fingerprint[:16])}})
	}
	return Log{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []run{r}}
}

// uri returns a file's path from the top of its Git work tree, or else as it is.
func uri(file string) string {
	absolute, _ := filepath.Abs(file) // With no working directory there is no work tree.
	if top, ok := check.WorkTree(filepath.Dir(absolute)); ok {
		file, _ = filepath.Rel(top, absolute) // Both are absolute.
	}
	reference := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		reference.Scheme = "file"
	}
	return reference.String()
}
