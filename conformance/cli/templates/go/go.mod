module adapter

go 1.21

// Name your library here, then run `go mod tidy` if it has dependencies of its own.
// require example.com/mylibrary v0.0.0
// replace example.com/mylibrary => ..
