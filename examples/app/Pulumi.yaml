name: app
runtime: go
