package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/finding"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/origin"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/render/model"
)

// A SARIFLog is a file in SARIF 2.1.0, which code review tools show beside the lines that it is about.
type SARIFLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Results    []sarifResult `json:"results"`
	Properties struct {
		Coverage model.Coverage `json:"coverage"`
		Summary  string         `json:"summary"`
	} `json:"properties"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// A Rule is what a log says of one.
type Rule struct{ Name, Summary string }

// SARIF returns the log of a check. GitHub refuses a result with no file, so such a one is put on fallback.
func SARIF(version string, rules []Rule, result Check, fallback string) SARIFLog {
	r := sarifRun{Results: []sarifResult{}}
	r.Properties.Coverage, r.Properties.Summary = result.Coverage, CoverageText(result.Coverage)
	r.Tool.Driver = sarifDriver{Name: "gitops-bridge", Version: version}
	for _, known := range rules {
		r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, sarifRule{known.Name, sarifText{known.Summary}})
	}
	for _, f := range result.folded() {
		level, message := string(f.Severity), f.Message
		if !slices.Contains([]finding.Severity{finding.Error, finding.Warning}, f.Severity) {
			level = "note"
		}
		if f.Severity == finding.NotChecked {
			message = "not checked: " + message
		}
		if info, err := os.Stat(f.File); err == nil && !info.IsDir() && f.Pin != "" {
			// The line is that of another revision.
			message, f.Line = f.Where()+": "+message, 1
		} else if err != nil || info.IsDir() {
			if f.File != "" {
				message = f.Where() + ": " + message
			}
			f.Place = origin.Place{File: fallback}
		}
		var at sarifLocation
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = uri(f.File), max(f.Line, 1)
		// Without the line or the stacks, so that an alert survives an edit above it and a new stack.
		fingerprint := sha256.Sum256([]byte(f.Rule + "\x00" + at.Physical.Artifact.URI + "\x00" + f.Message))
		if subject := subjectOf(f); subject != "" {
			message += " (" + subject + ")"
		}
		r.Results = append(r.Results, sarifResult{f.Rule, level, sarifText{message}, []sarifLocation{at}, map[string]string{"finding/v1": fmt.Sprintf("%x", fingerprint[:16])}})
	}
	return SARIFLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{r}}
}

// uri returns a file's path from the top of its Git work tree, or else as it is.
func uri(file string) string {
	absolute, _ := filepath.Abs(file) // With no working directory there is no work tree.
	if top, ok := origin.WorkTree(filepath.Dir(absolute)); ok {
		file, _ = filepath.Rel(top, absolute) // Both are absolute.
	}
	reference := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		reference.Scheme = "file"
	}
	return reference.String()
}
