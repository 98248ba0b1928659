module tdbin-go

go 1.22
