package jar

import "testing"

func lid() int {
	return 64 // [JAR-HELPER]
}

// [JAR-PASS]
func TestFits(t *testing.T) {
	if lid() != 64 {
		t.Fail()
	}
}

func TestSeals(t *testing.T) {
	t.Error("it leaks") // [JAR-FAIL]
}

func TestTurns(t *testing.T) {
	// [JAR-SKIP]
	t.Skip("no thread")
}

func TestLabel(t *testing.T) {
	// [JAR-NESTED]
	t.Run("it sticks", func(t *testing.T) { t.Log(lid()) })
	t.Run("it peels", func(t *testing.T) { t.Fail() })
}

// [JAR-EACH]
func TestStacks(t *testing.T) {
	for _, size := range []string{"small", "large"} {
		t.Run(size, func(t *testing.T) {
			if size != "small" {
				t.Fail()
			}
		})
	}
}
