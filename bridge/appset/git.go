package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/argo"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/checkout"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/expand"
	"github.com/gitopsbridge/pulumi-gitops-bridge/bridge/appset/internal/manifest"
)

// tree returns nil for a repository that is not here.
func (r *Renderer) tree(repoURL, revision string) (*checkout.Tree, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := [2]string{repoURL, revision}
	if tree, ok := r.trees[key]; ok || r.git == nil {
		return tree, nil
	}
	fsys := r.git(repoURL, revision)
	if fsys == nil {
		return nil, nil
	}
	tree, err := checkout.List(fsys)
	if err == nil && len(tree.Unreadable) > 0 {
		err = fmt.Errorf("the folder %s cannot be read", tree.Unreadable[0])
	}
	if err != nil {
		return nil, err
	}
	r.trees[key] = tree
	return tree, nil
}

var userInfo = regexp.MustCompile(`//[^/]*@`)

func (s *renderState) fromGit(g *argo.Git, at manifest.Location) ([]paramSet, *renderError) {
	if len(g.Directories)+len(g.Files) == 0 {
		return nil, failf(at.Line(), "a Git generator needs directories or files")
	}
	repoURL := userInfo.ReplaceAllString(g.RepoURL, "//")
	if g.RepoURL == "" || strings.Contains(g.RepoURL, "{{") || g.RepoURL == expand.NoValue {
		return nil, failf(at.Key("repoURL").Line(), "the Git generator's repoURL is %.200q, which is no repository", repoURL)
	}
	tree, err := s.tree(g.RepoURL, g.Revision)
	switch {
	case err != nil:
		return nil, notCheckedf(at.Line(), "reading the repository: %w", err)
	case tree == nil:
		return nil, notCheckedf(at.Key("repoURL").Line(), "the Git generator reads %.200s at %.100q, which is not the repository under check", repoURL, g.Revision)
	}
	if key := [2]string{g.RepoURL, g.Revision}; !s.listed[key] {
		s.listed[key] = true
		if err := s.engine.Keep(listingBytes * (len(tree.Files) + len(tree.Folders))); err != nil {
			return nil, failed(at.Line(), err)
		}
	}
	find := s.gitFiles
	if len(g.Directories) > 0 {
		find = s.gitFolders
	}
	paramSets, f := find(tree, g, at)
	if f != nil {
		return nil, f
	}
	return paramSets, s.addValues(paramSets, g.Values, at)
}

func (s *renderState) gitFolders(tree *checkout.Tree, g *argo.Git, at manifest.Location) (paramSets []paramSet, _ *renderError) {
	for _, pattern := range g.Directories {
		if err := s.engine.SpendOnSet(len(pattern.Path) * len(tree.Folders)); err != nil {
			return nil, failed(at.Line(), err)
		}
	}
	for _, folder := range tree.Folders {
		included, excluded := false, false
		for _, pattern := range g.Directories {
			// Argo CD only logs a malformed pattern.
			if matched, _ := path.Match(pattern.Path, folder); matched {
				included, excluded = true, excluded || pattern.Exclude
			}
		}
		if included && !excluded {
			params := expand.Params{}
			s.addPath(params, g.PathParamPrefix, folder, "")
			paramSets = append(paramSets, paramSet{params: params})
			if f := s.chargeParams(len(paramSets), pathParameters, at); f != nil {
				return nil, f
			}
		}
	}
	return paramSets, nil
}

// pathParameters is about how many addPath adds, and listingBytes the memory of a name in a repository's listing.
const pathParameters, listingBytes = 8, 96

func (s *renderState) gitFiles(tree *checkout.Tree, g *argo.Git, at manifest.Location) (paramSets []paramSet, _ *renderError) {
	wanted := map[string]bool{}
	for i, pattern := range g.Files {
		line := at.Key("files").Index(i).Line()
		names, tried, err := tree.Match(pattern.Path)
		if errors.Is(err, checkout.ErrMagic) {
			return nil, notCheckedf(line, "%w", err)
		}
		if err = errors.Join(err, s.engine.SpendOnSet(parseWorkPerByte*len(pattern.Path)*(1+tried/8))); err != nil {
			return nil, failed(line, err)
		}
		for _, name := range names {
			earlier, seen := wanted[name]
			wanted[name] = !pattern.Exclude && (earlier || !seen)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		// Argo CD reads the excluded files too, and fails on one that it cannot.
		_, err := tree.Target(name)
		var objects []expand.Params
		if err == nil && wanted[name] {
			objects, err = s.readParameters(tree, name)
		}
		if err != nil {
			return nil, failf(at.Key("files").Line(), "the Git generator cannot use %s: %w", name, err)
		}
		for _, object := range objects {
			params := expand.Params{}
			if s.set.spec.GoTemplate {
				maps.Copy(params, object)
			} else if err := s.flatten(object, func(key, value string) { params[key] = value }); err != nil {
				return nil, failed(at.Line(), err)
			}
			s.addPath(params, g.PathParamPrefix, path.Dir(name), path.Base(name))
			paramSets = append(paramSets, paramSet{params: params})
			if f := s.chargeParams(len(paramSets), len(params)+pathParameters, at); f != nil {
				return nil, f
			}
		}
	}
	return paramSets, nil
}

type gitFile struct {
	tree *checkout.Tree
	name string
}

// readParameters reads a file that has one map or a list of them. A matrix asks once for each cluster, so the
// file is kept as JSON, which is much quicker to parse.
func (s *renderState) readParameters(tree *checkout.Tree, name string) (objects []expand.Params, _ error) {
	if data, ok := s.files[gitFile{tree, name}]; ok {
		if err := s.engine.SpendOnSet(parseWorkPerByte * len(data)); err != nil {
			return nil, err
		}
		err := json.Unmarshal(data, &objects)
		return objects, err
	}
	content, err := tree.Read(name)
	if err != nil {
		return nil, err
	}
	var parsed any
	if err := s.parseYAML(string(content), &parsed); err != nil {
		return nil, err
	}
	if _, isList := parsed.([]any); !isList {
		parsed = []any{parsed}
	}
	data, err := json.Marshal(parsed)
	if err != nil || json.Unmarshal(data, &objects) != nil {
		return nil, errors.New("it must hold a map or a list of maps")
	}
	s.files[gitFile{tree, name}] = data
	return objects, nil
}

// addPath adds the parameters that say where a folder is, or a file in it.
func (s *renderState) addPath(params expand.Params, prefix, folder, file string) {
	parts := expand.Params{"basename": path.Base(folder), "basenameNormalized": expand.Normalize(path.Base(folder))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, expand.Normalize(file)
	}
	segments := strings.Split(folder, "/")
	if s.set.spec.GoTemplate {
		parts["path"], parts["segments"] = folder, segments
		if prefix == "" {
			params["path"] = parts
		} else {
			params[prefix] = expand.Params{"path": parts}
		}
		return
	}
	name := "path"
	if prefix != "" {
		name = prefix + ".path"
	}
	params[name] = folder
	for key, value := range parts {
		params[name+"."+key] = value
	}
	for i, segment := range segments {
		params[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
}
