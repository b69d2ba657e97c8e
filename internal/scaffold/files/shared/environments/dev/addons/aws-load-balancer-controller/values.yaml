# For clusters in the environment dev. These beat environments/default.
replicaCount: 1
