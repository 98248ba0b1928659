module example.com/jar

go 1.19
