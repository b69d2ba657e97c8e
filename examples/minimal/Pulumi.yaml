name: minimal
runtime: go
