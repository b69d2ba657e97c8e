runtime: go
description: The rules of gitops-bridge that are about resources
