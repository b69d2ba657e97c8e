package emulator

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"regexp"
	"slices"
)

// Provided are things that an account had before any stack ran.
type Provided struct {
	Account, Region string
	Images          []Image
	KeyPairs        []string
	// Policies are ARNs. Those that are not the account's own are passed over.
	Policies []string
}

// An Image is an AMI.
type Image struct {
	ID string
	// InstanceType is one that it runs on.
	InstanceType string
	Windows      bool
}

// A system is what an image runs on, and runs.
type system struct{ arm, windows bool }

// Provide makes what does not exist yet. Each policy allows everything.
func (c *Client) Provide(ctx context.Context, p Provided) error {
	return c.control.Call(ctx, http.MethodPost, "provide", p, nil)
}

const allowEverything = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"*","Resource":"*"}]}`

// The groups are account, and path with name.
var policyARN = regexp.MustCompile(`^arn:[a-z-]+:iam::(\d{12}):policy(/.+)$`)

func (em *Emulator) provide(ctx context.Context, p Provided) (none struct{}, err error) {
	defer catchAbort(&err)
	em.mu.Lock()
	defer em.mu.Unlock()
	s := scope{p.Account, cmp.Or(p.Region, "us-east-1")}
	for _, image := range p.Images {
		found, _ := em.moto.try(ctx, s, "ec2", "DescribeInstanceTypes", "InstanceType.1", image.InstanceType)
		arm := found.text("instanceTypeSet/item/processorInfo/supportedArchitectures/item") == "arm64"
		em.providedImages[s.arn("ec2", "image", image.ID)] = system{arm, image.Windows}
	}
	// What is refused exists already, or is malformed and will be missed by whatever names it.
	for _, name := range p.KeyPairs {
		em.moto.try(ctx, s, "ec2", "CreateKeyPair", "KeyName", name, "KeyType", "ed25519")
	}
	for _, arn := range p.Policies {
		m := policyARN.FindStringSubmatch(arn)
		if m == nil || m[1] != p.Account {
			continue
		}
		folder, name := path.Split(m[2])
		if _, made := em.moto.try(ctx, s, "iam", "CreatePolicy", "Path", folder, "PolicyName", name, "PolicyDocument", allowEverything); made {
			em.providedPolicies[arn] = true
		}
	}
	return none, nil
}

func (s system) architecture() string {
	if s.arm {
		return "arm64"
	}
	return "x86_64"
}

// image looks among the provided images, and then among moto's.
func (em *Emulator) image(r *request, id string) (system, error) {
	if image, found := em.providedImages[r.arn("ec2", "image", id)]; found {
		return image, nil
	}
	found, _ := em.moto.try(r.Context(), r.scope, "ec2", "DescribeImages", "ImageId.1", id)
	item := found.first("imagesSet/item")
	if item.text("imageId") != id {
		return system{}, invalid("The image '%s' cannot be found.", id)
	}
	return system{item.text("architecture") == "arm64", item.text("platform") == "windows"}, nil
}

type imageDescription struct {
	ID           string `xml:"imageId"`
	State        string `xml:"imageState"`
	Architecture string `xml:"architecture"`
	Platform     string `xml:"platform,omitempty"`
	RootType     string `xml:"rootDeviceType"`
	RootDevice   string `xml:"rootDeviceName"`
}

// describeProvidedImages answers for images that are asked for by ID, as moto cannot be given an image's ID.
func (em *Emulator) describeProvidedImages(r *request) (out any, _ error) {
	var set struct {
		Images []imageDescription `xml:"imagesSet>item"`
	}
	for _, id := range slices.Concat(r.list("ImageId."), r.filter("image-id")) {
		if image, found := em.providedImages[r.arn("ec2", "image", id)]; found {
			d := imageDescription{id, "available", image.architecture(), "", "ebs", "/dev/xvda"}
			if image.windows {
				d.Platform, d.RootDevice = "windows", "/dev/sda1"
			}
			set.Images, out = append(set.Images, d), &set
		}
	}
	return out, nil
}
