package urn

import "testing"

func TestFits(t *testing.T) {
	t.Fail()
}
