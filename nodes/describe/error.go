package describe

import "pqfs/decode/base/fault"

var remedies = [...]string{
	fault.NoRemedy:        "",
	fault.SalvagePages:    "; --salvage recovers the pages",
	fault.SalvageFile:     "; --salvage reads it by its own footer",
	fault.SalvageFiles:    "; --salvage reads each by its own footer",
	fault.IgnoreChecksums: "; --ignore-checksums reads the page anyway",
	fault.GiveKey:         "; give it with --keys FILE",
	fault.GiveAADPrefix:   `; give it as "aad_prefix" in --keys FILE`,
	fault.SendUnsigned:    "; pass --no-sign-request for a public bucket",
}

// Error is an error's text for a user, with the flag that would help.
func Error(err error) string { return err.Error() + remedies[fault.RemedyOf(err)] }
