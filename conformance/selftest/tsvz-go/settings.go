package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// The legal styles and the planted faults, which faults.toml describes.
var (
	stylePad         = styled("pad")
	styleTrim        = styled("trim")
	styleFirstPlace  = styled("first-place")
	styleFreshPart   = styled("fresh-part")
	styleRefuseScrub = styled("refuse-scrub")
	styleFileFirst   = styled("file-first")
	styleFilesOnly   = styled("files-only")
	styleRawBytes    = styled("raw-bytes")
	styleWords       = styled("words")
	styleHalt        = styled("halt")

	faultCRAtChunkEnd    = planted("cr-at-chunk-end")
	faultCarryReplaced   = planted("carry-replaced")
	faultTailWindow      = planted("tail-window")
	faultSplitBorrow     = planted("split-borrow")
	faultFieldsSpill     = planted("fields-spill")
	faultEscapeWord      = planted("escape-second-word")
	faultTokenMask       = planted("token-mask")
	faultStripWords      = planted("strip-words")
	faultUTF8AfterED     = planted("utf8-after-ed")
	faultIndexGrowth     = planted("index-growth")
	faultShiftWrap       = planted("shift-wrap")
	faultHashOnly        = planted("hash-only")
	faultSweepOrder      = planted("sweep-order")
	faultDefaultsReused  = planted("defaults-reused")
	faultCellsReused     = planted("cells-reused")
	faultMarkerWord      = planted("marker-first-word")
	faultDigestBypass    = planted("digest-bypass")
	faultDigestZeros     = planted("digest-zeros")
	faultOrdinalWraps    = planted("ordinal-wraps")
	faultMemberCarry     = planted("member-carry")
	faultOutputBypass    = planted("output-bypass")
	faultDecimalPairs    = planted("decimal-pairs")
	faultFollowBySize    = planted("follow-by-size")
	faultLenCache        = planted("len-cache")
	faultRequestLimit    = planted("request-limit")
	faultBulkLeftOver    = planted("bulk-left-over")
	faultSparseTombstone = planted("sparse-tombstone")
	faultFollowGrowth    = planted("follow-growth")
	faultFollowEarlier   = planted("follow-earlier-part")
	faultWhiteScan       = planted("white-scan-limit")
	faultTokenWindow     = planted("token-window")
	faultFillMask        = planted("fill-mask")
	faultUTF8Pieces      = planted("utf8-in-pieces")
	faultFoldBuffer      = planted("fold-buffer")
	faultFrontHint       = planted("front-hint")
	faultLongLineKept    = planted("long-line-kept")
	faultStagedKept      = planted("staged-bytes-kept")
	faultWhiteTable      = planted("white-table-seven-bits")
	faultFillDecoded     = planted("fill-decoded-twice")
	faultGeneration      = planted("defaults-generation")
	faultLastKeyMemo     = planted("last-key-memo")
	faultAlgorithmPrefix = planted("algorithm-prefix")
	faultInflateRatio    = planted("inflate-ratio")
	faultFolderBatch     = planted("folder-one-batch")
	faultPlainKeySign    = planted("plain-key-sign")
	faultBulkPieces      = planted("bulk-line-pieces")
	faultMarkersKept     = planted("markers-outlive-replay")
	faultMarkerStripped  = planted("marker-values-stripped")
	faultRotatedCodec    = planted("rotated-behind-codec")
	faultUnknownUnfed    = planted("unknown-checksum-unfed")
	faultNarrowRow       = planted("scrub-narrow-row")
	faultRestripped      = planted("tombstone-restripped")
	faultDashesDropped   = planted("later-dashes-dropped")
	faultLastStatus      = planted("get-status-of-last")
	faultWireMarker      = planted("wire-marker-decoded")
	faultSameCells       = planted("same-cells-skipped")
	faultCRLFSniffed     = planted("crlf-sniffed")
	faultEscapeRoom      = planted("escape-room")
	faultEmptyMember     = planted("empty-member-ends")
	faultMismatchLimit   = planted("mismatch-limit")
	faultCoalesced       = planted("batch-coalesced")
	faultResponseLimit   = planted("response-line-limit")
	faultPastTail        = planted("follow-past-tail")

	faultNoSyncOnAck      = planted("no-fsync-on-ack")
	faultNoSyncOnStop     = planted("no-fsync-on-stop")
	faultNoSnapshotSync   = planted("no-fsync-before-rotation")
	faultNoFolderSync     = planted("no-folder-fsync")
	faultWriteError       = planted("write-error-ignored")
	faultShortWrite       = planted("short-write-ignored")
	faultSyncError        = planted("fsync-error-ignored")
	faultSyncForgotten    = planted("fsync-error-forgotten")
	faultSyncHangs        = planted("fsync-error-hangs")
	faultSplitRecord      = planted("record-split")
	faultNoAppendLock     = planted("no-append-lock")
	faultNoAccessLock     = planted("no-access-lock")
	faultStopAfterLoss    = planted("stop-after-lost-write")
	faultOutputError      = planted("output-error-ignored")
	faultPopReleasesMutex = planted("pop-not-atomic")
)

var (
	chosenStyles = namesIn("STYLE")
	chosenFaults = namesIn("FAULT")
	knownStyles  []string
	knownFaults  []string
)

func namesIn(variable string) []string {
	return strings.FieldsFunc(os.Getenv(variable), func(r rune) bool { return r == ',' })
}

func styled(name string) bool {
	knownStyles = append(knownStyles, name)
	return slices.Contains(chosenStyles, name)
}

func planted(name string) bool {
	knownFaults = append(knownFaults, name)
	return slices.Contains(chosenFaults, name)
}

func checkSettings() error {
	for _, name := range chosenFaults {
		if !slices.Contains(knownFaults, name) {
			return fmt.Errorf("unknown FAULT: %s", name)
		}
	}
	for _, name := range chosenStyles {
		if !slices.Contains(knownStyles, name) {
			return fmt.Errorf("unknown STYLE: %s", name)
		}
	}
	return nil
}
