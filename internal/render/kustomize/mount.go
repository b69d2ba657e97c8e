package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/source"
	"github.com/gitopsbridge/pulumi-gitops-bridge/internal/yamldoc"
)

const (
	// Mounted at /, a path with too many .. would land inside the repository.
	mountPoint = "/.checkout"
	// Bases that share bases are read once for each path to them, so a few files can ask for billions of reads.
	maxReads = 500
	maxBytes = 128 << 20
)

// mount shows Kustomize a repository. A build only reads, so the other methods are left nil.
type mount struct {
	filesys.FileSystem
	repo    fs.FS
	top     string
	options Options

	reads     map[string]int
	bytes     int
	ownSchema bool
	copies    []fieldCopy
	remotes   []*source.Repository
	// generated has the objects of charts and of URLs, by the name of a file that is not there.
	generated map[string][]byte
	// namespaces has, by folder, those that its charts inherit from the kustomizations that are about to include it.
	namespaces map[string][]string
	// stderr is the program's, while Kustomize is kept from it.
	stderr *os.File
	// keepsOrigins is set if the overlay itself asks for the annotation that says where an object is written.
	keepsOrigins bool
	// last is the file that was read last. missing is the one that was asked for last, if that is not there.
	last, missing string
	// refusal is the first reason for which the build must not count.
	refusal error
}

func (m *mount) refuse(err error) error {
	m.refusal = cmp.Or(m.refusal, err)
	return err
}

// locate returns the other repository, if any, that has one of Kustomize's paths, and its name there.
func (m *mount) locate(name string) (*source.Repository, string, error) {
	name = path.Clean(filepath.ToSlash(name))
	if rest, ok := strings.CutPrefix(name+"/", mountPoint+"/"); ok {
		return nil, path.Clean(rest), nil
	}
	for i, remote := range m.remotes {
		if rest, ok := strings.CutPrefix(name+"/", remotePoint+"/"+strconv.Itoa(i)+"/"); ok {
			return remote, path.Clean(rest), nil
		}
	}
	return nil, "", m.refuse(fmt.Errorf("%s %w", path.Base(name), ErrOutside))
}

func (m *mount) files(name string) (fs.FS, string, error) {
	remote, name, err := m.locate(name)
	if remote != nil {
		return remote.FS, name, nil
	}
	return m.repo, name, err
}

func (m *mount) isDefault(name string) bool {
	return m.options.Default != nil && name == path.Join(m.top, konfig.DefaultKustomizationFileName())
}

const generatedMark = "#resource-"

// generate gives a kustomization a file that is not there. It is named after that, which is its objects' origin.
func (m *mount) generate(kustomization string, content []byte) string {
	file := fmt.Sprint(kustomization, generatedMark, len(m.generated))
	m.generated[file], m.bytes = content, m.bytes+len(content)
	return path.Base(file)
}

func (m *mount) isGenerated(name string) bool {
	_, ok := m.generated[name]
	return ok
}

func (m *mount) stat(name string) (fs.FileInfo, error) {
	repo, name, err := m.files(name)
	if err != nil {
		return nil, err
	}
	return fs.Stat(repo, name)
}

func (m *mount) IsDir(name string) bool {
	info, err := m.stat(name)
	return err == nil && info.IsDir()
}

func (m *mount) Exists(name string) bool {
	_, err := m.stat(name)
	return err == nil || m.isDefault(name)
}

func (m *mount) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = path.Clean(name)
	info, err := m.stat(name)
	if m.isDefault(name) || m.isGenerated(name) {
		err = nil
	}
	switch m.noteMissing(name, err); {
	case err != nil:
		return "", "", err
	case info != nil && info.IsDir():
		return filesys.ConfirmedDir(name), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(name)), path.Base(name), nil
}

// noteMissing keeps how a lookup ended, since Kustomize passes an error on only as text.
func (m *mount) noteMissing(name string, err error) {
	m.missing = ""
	// Kustomize tries all the names of a kustomization in each folder, this one last. Unlike errors.Is, os.IsNotExist leaves
	// alone an error that says why.
	if os.IsNotExist(err) && path.Base(name) != "Kustomization" {
		m.missing = name
	}
}

func (m *mount) ReadFile(name string) ([]byte, error) {
	if m.isGenerated(name) {
		kustomization, _, _ := strings.Cut(name, generatedMark)
		return m.refuseWide(kustomization, m.generated[name])
	}
	var k types.Kustomization
	if m.isDefault(name) {
		k = *m.options.Default
	} else {
		m.last = name
		content, err := m.read(name)
		if m.noteMissing(name, err); err == nil {
			content, err = m.refuseWide(name, content)
		}
		if err != nil || !IsFile(name) {
			return content, err
		}
		if err := k.Unmarshal(content); err != nil {
			return nil, m.refuse(fmt.Errorf("%s: %s", unmounted(name), cmp.Or(yamldoc.SlipIn(content), causeOf(err.Error()))))
		}
	}
	k.FixKustomization()
	if path.Dir(name) == m.top {
		if m.options.Edit != nil {
			m.options.Edit(&k)
		}
		// It would make an empty kustomization, which Kustomize refuses, one that has something.
		if m.keepsOrigins = slices.Contains(k.BuildMetadata, types.OriginAnnotations); !m.keepsOrigins && k.CheckEmpty() == nil {
			k.BuildMetadata = append(k.BuildMetadata, types.OriginAnnotations)
		}
	}
	if m.options.Store != nil {
		if err := m.mountBases(name, &k); err != nil {
			return nil, m.refuse(fmt.Errorf("%s: %w", unmounted(name), err))
		}
	}
	if err := m.screen(path.Dir(name), &k); err != nil {
		return nil, m.refuse(fmt.Errorf("%s %w, so it %w", unmounted(name), err, ErrUnsupported))
	}
	if err := m.inflate(name, &k, m.passNamespace(path.Dir(name), &k)); err != nil {
		return nil, m.refuse(fmt.Errorf("%s: %w", unmounted(name), err))
	}
	// Kustomize writes a notice straight to os.Stderr, and some of those fields have no exact successor to turn them into.
	if len(*k.CheckDeprecatedFields()) > 0 && m.stderr == nil {
		m.stderr, os.Stderr = os.Stderr, nil
	}
	m.ownSchema = m.ownSchema || len(k.OpenAPI) > 0
	// Kustomize gets what was screened, and not text that it might read another way.
	return encode(k)
}

// passNamespace returns the namespace that the kustomization in dir has or inherits, and leaves it for those that it includes.
func (m *mount) passNamespace(dir string, k *types.Kustomization) string {
	namespace := k.Namespace
	if waiting := m.namespaces[dir]; len(waiting) > 0 {
		namespace, m.namespaces[dir] = cmp.Or(namespace, waiting[len(waiting)-1]), waiting[:len(waiting)-1]
	}
	for _, name := range slices.Concat(k.Resources, k.Components) {
		name = path.Join(dir, name)
		m.namespaces[name] = append(m.namespaces[name], namespace)
	}
	return namespace
}

// encode keeps an empty list of resources, which is what makes an otherwise empty kustomization legal.
func encode(k types.Kustomization) ([]byte, error) {
	if k.Resources == nil {
		return json.Marshal(k)
	}
	return json.Marshal(struct {
		types.Kustomization
		Resources []string `json:"resources"`
	}{k, k.Resources})
}

func (m *mount) read(name string) ([]byte, error) {
	repo, local, err := m.files(name)
	if err != nil {
		return nil, err
	}
	if m.reads[name]++; m.refusal != nil || m.reads[name] > maxReads || m.bytes > maxBytes {
		return nil, m.refuse(fmt.Errorf("it reads more than %d MiB, or one file more than %d times; look for bases that each include the next many times", maxBytes>>20, maxReads))
	}
	content, err := fs.ReadFile(repo, local)
	m.bytes += len(content)
	if hasAliasBomb(content) {
		return nil, m.refuse(fmt.Errorf("%s has YAML aliases that expand without bound; write the values out", local))
	}
	return content, err
}
