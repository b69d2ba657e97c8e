package check

// A Rule is a kind of finding.
type Rule struct {
	ID, Summary string
}

// The IDs of the contract's rules.
const (
	RuleSettings       = "settings"
	RuleRoot           = "root"
	RuleManifest       = "manifest"
	RuleMissingKey     = "missing-key"
	RuleUnselected     = "unselected-addon"
	RuleServiceAccount = "service-account"
	RuleIRSA           = "irsa-under-pod-identity"
	RuleDuplicateName  = "duplicate-name"
	RuleInvalidName    = "invalid-name"
	RuleUnreadValues   = "unread-values"
	RuleSource         = "source"
	RuleTypeChange     = "type-change"
	RuleKustomize      = "kustomize"
	RuleFluxVariable   = "flux-variable"
)

// Rules returns the rules of the settings and the contract.
func Rules() []Rule {
	return []Rule{
		{RuleSettings, "A stack's settings are valid"},
		{RuleRoot, "The folder that the root syncs is in the repository"},
		{RuleManifest, "Each manifest can be read, and each ApplicationSet rendered"},
		{RuleMissingKey, "Each key that a template reads is published"},
		{RuleUnselected, "Something installs each add-on that is on"},
		{RuleServiceAccount, "An Application's service account is the one that its role trusts"},
		{RuleIRSA, "No service account has an IRSA annotation under Pod Identity"},
		{RuleDuplicateName, "No two clusters, ApplicationSets or Applications of one engine have the same name"},
		{RuleInvalidName, "Names, namespaces and labels are legal and short enough"},
		{RuleUnreadValues, "Something reads each file of Helm values"},
		{RuleSource, "The folders and values that an Application names are there, and can be read"},
		{RuleTypeChange, "A published value is still text after it is pasted into YAML"},
		{RuleKustomize, "Each Kustomize overlay builds, with the Application's own patches"},
		{RuleFluxVariable, "Each variable that Flux substitutes is defined"},
	}
}
