// Package chartserver answers for any chart repository or registry, from the charts that were fetched. It fetches none.
package chartserver

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
)

type server struct {
	cache source.ChartCache
	// blobs has, by digest, the files that a registry's manifests have named.
	blobs sync.Map
}

type file struct {
	mediaType string
	data      []byte
}

// New serves requests that are meant for other hosts. Those for which the cache has nothing go to otherwise.
func New(cache source.ChartCache, otherwise http.Handler) http.Handler {
	s := &server{cache: cache}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch f, err := s.find(r); {
		case err != nil:
			http.Error(w, err.Error(), http.StatusInternalServerError)
		case f == nil:
			otherwise.ServeHTTP(w, r)
		default:
			w.Header().Set("Content-Type", f.mediaType)
			w.Header().Set("Content-Length", fmt.Sprint(len(f.data)))
			w.Header().Set("Docker-Content-Digest", f.digest())
			_, _ = w.Write(f.data) // The client has gone.
		}
	})
}

// registryPath has a repository's path, a chart's name, the kind of request, and what it asks for.
var registryPath = regexp.MustCompile(`^/v2(/.+)?/([^/]+)/(manifests|blobs|tags)/([^/]+)$`)

func (s *server) find(r *http.Request) (*file, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return nil, nil
	}
	if parts := registryPath.FindStringSubmatch(r.URL.Path); parts != nil {
		return s.inRegistry("oci://"+r.Host+parts[1], parts[2], parts[3], parts[4])
	}
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	folder, name := path.Split(r.URL.Path)
	return s.inRepository(scheme+r.Host+folder, name)
}

// metadata is the little of a Chart.yaml that Helm needs before it has the archive.
type metadata struct {
	APIVersion string   `json:"apiVersion"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	URLs       []string `json:"urls,omitempty"`
}

func (s *server) inRepository(repository, name string) (*file, error) {
	kept, err := s.cache.List(repository)
	entries := map[string][]metadata{}
	for _, c := range kept {
		if filepath.Base(c.File) == name {
			return archive(c)
		}
		entries[c.Name] = append(entries[c.Name], metadata{"v2", c.Name, c.Version, []string{filepath.Base(c.File)}})
	}
	if name != "index.yaml" || len(kept) == 0 {
		return nil, err
	}
	return jsonFile("application/json", map[string]any{"apiVersion": "v1", "entries": entries}), nil
}

func (s *server) inRegistry(repository, name, kind, reference string) (*file, error) {
	if f, ok := s.blobs.Load(reference); ok {
		return f.(*file), nil
	}
	kept, err := s.cache.List(repository)
	kept = slices.DeleteFunc(kept, func(c source.KeptChart) bool { return c.Name != name })
	var tags []string
	for _, c := range kept {
		// A tag cannot have a plus sign.
		tag := strings.ReplaceAll(c.Version, "+", "_")
		if kind == "manifests" && tag == reference {
			return s.manifest(c)
		}
		tags = append(tags, tag)
	}
	if kind != "tags" || len(tags) == 0 {
		return nil, err
	}
	return jsonFile("application/json", map[string]any{"name": name, "tags": tags}), nil
}

func (s *server) manifest(c source.KeptChart) (*file, error) {
	const mediaType = "application/vnd.oci.image.manifest.v1+json"
	chart, err := archive(c)
	if err != nil {
		return nil, err
	}
	config := jsonFile("application/vnd.cncf.helm.config.v1+json", metadata{APIVersion: "v2", Name: c.Name, Version: c.Version})
	manifest := jsonFile(mediaType, map[string]any{"schemaVersion": 2, "mediaType": mediaType, "config": s.keep(config), "layers": []descriptor{s.keep(chart)}})
	s.keep(manifest)
	return manifest, nil
}

type descriptor struct {
	MediaType string `json:"mediaType"`
	Digest    string `json:"digest"`
	Size      int    `json:"size"`
}

func (s *server) keep(f *file) descriptor {
	d := descriptor{f.mediaType, f.digest(), len(f.data)}
	s.blobs.Store(d.Digest, f)
	return d
}

func (f *file) digest() string { return fmt.Sprintf("sha256:%x", sha256.Sum256(f.data)) }

func archive(c source.KeptChart) (*file, error) {
	data, err := os.ReadFile(c.File)
	return &file{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", data}, err
}

func jsonFile(mediaType string, content any) *file {
	data, _ := json.Marshal(content) // It is only text and numbers.
	return &file{mediaType, data}
}
