package parts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"strings"
	"text/template"

	"gopkg.in/yaml.v3"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge"
)

// Repository is what a part's templates know of the repository that they are written to.
type Repository struct {
	// Repo has its defaults. Its URL is empty when that is not known.
	bridge.Repo
	// Engine is argocd or flux.
	Engine string
	// Module is the bridge's Go module.
	Module string
	// SelfHealPatch is the templatePatch by which an ApplicationSet obeys the annotation self_heal.
	SelfHealPatch string
}

var functions = template.FuncMap{
	"quote": func(text string) (string, error) {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		err := encoder.Encode(text)
		return strings.TrimSpace(quoted.String()), err
	},
	"indent": func(width int, text string) string {
		margin := strings.Repeat(" ", width)
		return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin)
	},
	"list":              func(items ...string) []string { return items },
	"regexQuote":        regexp.QuoteMeta,
	"backstageLocation": backstageLocation,
}

// AddTo puts the part's files into a tree, by their slash-separated paths. One that ends in .tmpl is a template.
//
// The part's folder files is for every engine. Beside it may be one named for an engine.
func (p Part) AddTo(tree map[string][]byte, repo Repository) error {
	if err := p.addFolder(tree, repo, "files"); err != nil {
		return err
	}
	if _, err := fs.Stat(folders, path.Join("folders", p.Name, repo.Engine)); err == nil && repo.Engine != "" {
		return p.addFolder(tree, repo, repo.Engine)
	}
	return nil
}

func (p Part) addFolder(tree map[string][]byte, repo Repository, folder string) error {
	fromTree := template.FuncMap{"layers": func() (string, error) { return layers(tree["Pulumi.yaml"]) }}
	root := path.Join("folders", p.Name, folder)
	return fs.WalkDir(folders, root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, isTemplate := strings.CutSuffix(strings.TrimPrefix(file, root+"/"), ".tmpl")
		if _, taken := tree[name]; taken {
			return fmt.Errorf("part %s: %s is another's file", p.Name, name)
		}
		if tree[name], err = folders.ReadFile(file); err != nil || !isTemplate {
			return err
		}
		// Braces belong to Argo CD, Kargo and Backstage.
		parsed, err := template.New(file).Delims("<%", "%>").Funcs(functions).Funcs(fromTree).Parse(string(tree[name]))
		if err != nil {
			return err
		}
		var text bytes.Buffer
		err = parsed.Execute(&text, repo)
		tree[name] = text.Bytes()
		return err
	})
}

// layers returns the values of a project file's config, as the plugin takes them.
func layers(projectFile []byte) (string, error) {
	var project struct {
		Config map[string]struct{ Value yaml.Node }
	}
	if err := yaml.Unmarshal(projectFile, &project); err != nil {
		return "", err
	}
	values := map[string]*yaml.Node{}
	for key, entry := range project.Config {
		values[key] = &entry.Value
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(values), encoder.Close())
	// Pulumi YAML would take ${ for a reference.
	return strings.ReplaceAll(text.String(), "${", "$${"), err
}

// backstageLocation returns a Git URL as Backstage's GitHub actions name a repository, or "" if it has no such form.
func backstageLocation(gitURL string) string {
	if !strings.Contains(gitURL, "://") {
		gitURL = "ssh://" + strings.Replace(gitURL, ":", "/", 1)
	}
	parsed, err := url.Parse(gitURL)
	if err != nil {
		return ""
	}
	host := parsed.Host
	if parsed.Scheme == "ssh" {
		host = parsed.Hostname() // The API is not on SSH's port.
	}
	steps := strings.Split(strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git"), "/")
	if host == "" || len(steps) != 2 {
		return ""
	}
	return host + "?" + url.Values{"owner": {steps[0]}, "repo": {steps[1]}}.Encode()
}
