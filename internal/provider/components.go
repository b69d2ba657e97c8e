package provider

// Components are the package's resources, under the type tokens that they have in Go.
var Components = []Component{
	Platform,
	define("Network", buildNetwork),
	define("Cluster", buildCluster),
	define("OidcProvider", buildOIDCProvider),
	define("Role", buildRole),
	define("Addons", buildAddons),
	define("Target", buildTarget),
	define("Metadata", buildMetadata),
	define("ClusterSecret", buildClusterSecret),
	define("Environment", buildEnvironment),
	define("ArgoCd", buildArgoCD),
}
