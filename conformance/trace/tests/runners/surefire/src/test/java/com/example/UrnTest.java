package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class UrnTest {
    @Test
    void fits() {
        assertEquals(64, 0);
    }
}
