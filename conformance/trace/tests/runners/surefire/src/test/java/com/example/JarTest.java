package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

class JarTest {
    static int lid() {
        return 64; // [JAR-HELPER]
    }

    /** [JAR-PASS] */
    @Test
    void fits() {
        assertEquals(64, lid());
    }

    @Test
    void seals() {
        assertEquals(65, lid()); // [JAR-FAIL]
    }

    // [JAR-SKIP]
    @Disabled("no thread")
    @Test
    void turns() {
        assertEquals(64, lid());
    }

    @Nested
    class Label {
        // [JAR-NESTED]
        @Test
        void seals() {
            assertEquals(64, lid());
        }
    }

    // [JAR-EACH]
    @RepeatedTest(2)
    void stacks(RepetitionInfo size) {
        assertEquals(1, size.getCurrentRepetition());
    }
}
