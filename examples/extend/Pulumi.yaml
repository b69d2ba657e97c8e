name: extend
runtime: go
