module tsvz-go

go 1.21
