package main

import (
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strings"
)

//go:embed faults.toml
var faultList string

// The planted slips that are switched on. Without any the codec is sound.
var faults = namesIn("FAULT")

// Legal choices.
var (
	unknownStyles = namesIn("STYLE")

	nullDefaults   = style("null-defaults")   // a required field at its default is written as null
	noneFirst      = style("none-first")      // None is variant 0 of a nested option
	wordOptions    = style("word-options")    // an optional Int in a group is a word list
	emptyGroups    = style("empty-groups")    // a child group of no rows is written out
	shortRuns      = style("short-runs")      // packing never extends a run
	hashlessFrames = style("hashless-frames") // a lone frame has no hash
	packedStreams  = style("packed-streams")  // the frames of a stream are packed
	countRoot      = style("count-root")      // the root pointer counts towards the depth
	strict         = style("strict")          // the reader refuses more of what it may refuse
)

func namesIn(variable string) []string {
	return strings.FieldsFunc(os.Getenv(variable), func(c rune) bool { return c == ',' })
}

func faulty(name string) bool {
	return slices.Contains(faults, name)
}

func style(name string) bool {
	before := len(unknownStyles)
	unknownStyles = slices.DeleteFunc(unknownStyles, func(s string) bool { return s == name })
	return len(unknownStyles) < before
}

// checkSwitches keeps a misspelt name from passing as the sound codec.
func checkSwitches() error {
	for _, name := range faults {
		if !strings.Contains(faultList, fmt.Sprintf("name = %q", name)) {
			return fmt.Errorf("unknown FAULT %q", name)
		}
	}
	if len(unknownStyles) > 0 {
		return fmt.Errorf("unknown STYLE %q", unknownStyles[0])
	}
	return nil
}
