package check

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset"
)

// An inspection is the checking of one generated Application.
type inspection struct {
	*deployment
	argoCD    *argoCD
	generated *appset.Application
	findings  []Finding
}

func (in *inspection) report(rule string, severity Severity, place Place, format string, args ...any) {
	if !in.broken {
		in.findings = append(in.findings, in.finding(rule, severity, place, format, args...))
	}
}

// at returns where a field of the Application is in its set.
func (in *inspection) at(field string) Place { return in.argoCD.at(in.generated.Locate(field)) }

func (in *inspection) run(s *set) {
	g := in.generated
	in.Application = &Application{Kind: "Application", Name: g.Name, Set: s.Name, Place: s.place, Namespace: g.Destination.Namespace}
	in.namePlace, in.objectNamespace = in.at("metadata.name"), s.Namespace
	object, err := g.MarshalJSON()
	if err != nil {
		in.report(RuleManifest, Error, s.place, "the Application cannot be written as JSON: %v", err)
	}
	in.Object = json.RawMessage(withoutCredentials(string(object)))

	in.checkKeys()
	for _, r := range g.Retyped {
		in.checkType(r)
	}
	in.checkNames()
	for _, source := range g.Sources {
		in.Sources = append(in.Sources, in.source(source))
	}
	in.Addon = in.addon(g.Labels["addon"])
	for i := range in.findings {
		in.findings[i].Addon = in.Addon
	}
	if !in.broken {
		in.findings = append(in.findings, in.checkAccounts()...)
	}
}

var (
	parameterName = regexp.MustCompile(`^[\w-]+(\.[\w./-]+)?$`)
	ourParameter  = regexp.MustCompile(`^\.?(metadata\.(labels|annotations)\.|values\.|(name|nameNormalized|server)$)`)
)

func (in *inspection) checkKeys() {
	broken := false
	for _, missing := range in.generated.Missing {
		if !missing.Reached {
			continue
		}
		lacking, severity := in.owner, Error
		if m := in.argoCD.byName[missing.Cluster]; m != nil {
			lacking = m
		}
		// The older syntax leaves alone what it does not know, and values are full of braces for Helm, Prometheus and Grafana.
		passedOn := strings.Contains(missing.Field, ".helm.") && !strings.Contains(missing.Field, "valueFiles") || strings.Contains(missing.Field, ".kustomize.")
		if passedOn && !ourParameter.MatchString(missing.Key) && !goTemplate.MatchString(in.text) {
			if !parameterName.MatchString(missing.Key) {
				continue
			}
			severity = Warning
		}
		in.report(RuleMissingKey, severity, in.argoCD.at(missing.Position), "%s", lacking.missingKey(missing.Key))
		broken = broken || severity == Error
	}
	in.broken = broken
}

var goTemplate = regexp.MustCompile(`goTemplate"?: *true`)

// The bridge's own values that are always meant as text, however harmless their other reading looks.
var textKey = regexp.MustCompile(`^(name|nameNormalized)$|(^|\.)(environment|aws_account_id|\w*_(name|namespace|service_account|revision|prefix))$`)

func (in *inspection) checkType(r appset.Retyped) {
	published := strings.HasPrefix(r.Key, "metadata.") || textKey.MatchString(r.Key)
	severity := Error
	switch value := strings.TrimSpace(r.Value); {
	case r.Type == "list" && strings.HasPrefix(value, "["), r.Type == "map" && (strings.HasPrefix(value, "{") || strings.Contains(value, "\n")):
		return // Published as YAML, to be pasted as YAML.
	case r.Value == "" && !published:
		return
	case textKey.MatchString(r.Key) || r.Read != r.Value:
	case !published || r.Field == "templatePatch":
		return // The set's own true or 3, or one that the Application's schema wants.
	default:
		severity = Warning
	}
	advice := "put it in quotes"
	if strings.Contains(r.Field, ".parameters") {
		advice = "set forceString: true"
	}
	in.report(RuleTypeChange, severity, in.argoCD.at(r.Position), "%s; %s", in.owner.retyped(r.Key, r.Value, r.Type, r.Read), advice)
	in.broken = in.broken || r.Type == "invalid"
}

// retyped says what becomes of a value that is pasted with no quotes.
func (c *Cluster) retyped(key, value, kind, read string) string {
	key = strings.TrimPrefix(strings.TrimPrefix(key, "metadata.annotations."), "metadata.labels.")
	switch {
	case c.madeUp(value):
		return key + " is text, but pasted like this it is read as a " + kind
	case kind == "invalid":
		return key + " is " + strconv.Quote(value) + ", and pasted like this it breaks the YAML"
	}
	return key + " is the text " + strconv.Quote(value) + ", but pasted like this it is read as the " + kind + " " + read
}
