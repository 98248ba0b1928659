# Lists of bits, words and bytes side by side.
type Several { flags: List<Bool>, numbers: List<Int>, data: Bytes }
