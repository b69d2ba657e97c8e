package argocd

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// recogniseURLs adds the URLs that are the checkout's too, going by the paths that Applications name in them, and reports
// whether it found any. Another repository may well have a folder of the same name. So once the checkout has a name,
// only a fork of that or a URL that a cluster publishes can be another.
func (f *finder) recogniseURLs(dryRuns []*dryRun) bool {
	asked, usesRemote, before := map[string]map[string]bool{}, false, len(f.urls)
	for _, s := range dryRuns {
		for url, paths := range s.asked {
			if asked[url] == nil {
				asked[url] = map[string]bool{}
			}
			maps.Copy(asked[url], paths)
		}
		usesRemote = usesRemote || s.usesRemote
	}
	scores := map[string]int{}
	for url, paths := range asked {
		scores[url] = f.score(url, ".", paths)
	}
	for _, url := range slices.SortedFunc(maps.Keys(asked), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) }) {
		isFork := slices.ContainsFunc(slices.Collect(maps.Keys(f.urls)), func(other string) bool { return repositoryName(other) == repositoryName(url) })
		switch key := f.publishedAs(url); {
		case scores[url] > 0 && (key != "" || !usesRemote && (len(f.urls) == 0 || isFork)):
			f.urls[url] = "."
		case key != "":
			if folder := f.pushedFolder(url, key, asked[url]); folder != "" {
				f.urls[url] = folder
			}
		}
	}
	return len(f.urls) > before
}

// score counts the paths that are under a folder, unless more that must be there are not.
func (f *finder) score(url, folder string, paths map[string]bool) (found int) {
	missing := 0
	absolute, _ := filepath.Abs(filepath.Join(f.scan.repo.Dir, folder)) // The folder's name is only a hint.
	for name, required := range paths {
		if f.scan.repo.Find(path.Join(folder, name)) == nil && (name != "." || repositoryName(url) == strings.ToLower(filepath.Base(absolute))) {
			found++
		} else if required {
			missing++
		}
	}
	if found < missing {
		return 0
	}
	return found
}

// pushedFolder returns the one folder that best fits a URL, for a project whose setup pushes each to a repository of its
// own. key is the annotation that has the URL.
func (f *finder) pushedFolder(url, key string, paths map[string]bool) (best string) {
	most := 0
	for _, folder := range f.scan.folders {
		score := 2 * f.score(url, folder, paths)
		if name := path.Base(folder); score > 0 && (strings.HasSuffix(repositoryName(url), name) || strings.HasPrefix(key, name+"_")) {
			score++
		}
		if score > most {
			best, most = folder, score
		} else if score == most {
			best = ""
		}
	}
	return best
}

// publishedAs returns an annotation of a cluster's that has a URL.
func (f *finder) publishedAs(url string) string {
	for _, one := range f.secrets {
		for _, key := range slices.Sorted(maps.Keys(one.Annotations)) {
			if one.Annotations[key] == url {
				return key
			}
		}
	}
	return ""
}

func repositoryName(url string) string {
	return strings.TrimSuffix(path.Base(strings.ToLower(url)), ".git")
}
