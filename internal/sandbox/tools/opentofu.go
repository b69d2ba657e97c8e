package tools

import (
	"context"
	"path/filepath"
)

var openTofuEntry = condaEntry("opentofu", "installing OpenTofu and its providers from conda-forge",
	"opentofu=1.11", "terraform-provider-aws="+terraformAWSVersion, "terraform-provider-kubernetes=3.1", "terraform-provider-helm=3.1")

// OpenTofu returns the program's path, and the folder for its flag -plugin-dir. Only tests use it, to make what a stack adopts
// and to time a plan.
func (c *Cache) OpenTofu(ctx context.Context) (program, providers string, err error) {
	dir, err := c.ensure(ctx, openTofuEntry)
	return filepath.Join(dir, "bin", "tofu"), filepath.Join(dir, "plugins"), err
}
