package fluxroot

// Spec is the spec of a Flux Kustomization, as far as it decides what is built and what is deleted.
type Spec struct {
	Interval                string    `json:"interval"`
	RetryInterval           string    `json:"retryInterval,omitempty"`
	SourceRef               Reference `json:"sourceRef"`
	Path                    string    `json:"path"`
	Components              []string  `json:"components,omitempty"`
	IgnoreMissingComponents bool      `json:"ignoreMissingComponents,omitempty"`
	TargetNamespace         string    `json:"targetNamespace,omitempty"`
	NamePrefix              string    `json:"namePrefix,omitempty"`
	NameSuffix              string    `json:"nameSuffix,omitempty"`
	Patches                 []Patch   `json:"patches,omitempty"`
	Images                  []Image   `json:"images,omitempty"`
	PostBuild               PostBuild `json:"postBuild,omitzero"`
	Prune                   bool      `json:"prune"`
	DeletionPolicy          string    `json:"deletionPolicy,omitempty"`
}

// A Reference names an object in the Kustomization's namespace.
type Reference struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Optional lets a source of variables be missing.
	Optional bool `json:"optional,omitempty"`
}

// A Patch is a JSON patch or a strategic merge patch.
type Patch struct {
	Patch  string `json:"patch"`
	Target Target `json:"target,omitzero"`
}

// A Target selects the objects to patch. All but the selectors are regular expressions.
type Target struct {
	Group              string `json:"group,omitempty"`
	Version            string `json:"version,omitempty"`
	Kind               string `json:"kind,omitempty"`
	Namespace          string `json:"namespace,omitempty"`
	Name               string `json:"name,omitempty"`
	LabelSelector      string `json:"labelSelector,omitempty"`
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// An Image replaces parts of the images of one name.
type Image struct {
	Name    string `json:"name"`
	NewName string `json:"newName,omitempty"`
	NewTag  string `json:"newTag,omitempty"`
	Digest  string `json:"digest,omitempty"`
}

// PostBuild holds the variables. Those of Substitute win.
type PostBuild struct {
	Substitute     map[string]string `json:"substitute,omitempty"`
	SubstituteFrom []Reference       `json:"substituteFrom,omitempty"`
}
