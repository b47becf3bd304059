package fault

import "errors"

// Remedy is a setting that would get past an error.
type Remedy uint8

// The remedies.
const (
	NoRemedy        Remedy = iota
	SalvagePages           // find the pages without the footer
	SalvageFile            // read a whole file that stands among other bytes
	SalvageFiles           // read several
	IgnoreChecksums        // read the page all the same
	GiveKey
	GiveAADPrefix
	SendUnsigned // for a public bucket
)

type withRemedy struct {
	error
	remedy Remedy
}

func (w withRemedy) Unwrap() error { return w.error }

// For attaches the remedy to an error.
func (r Remedy) For(err error) error { return withRemedy{err, r} }

// RemedyOf returns an error's remedy.
func RemedyOf(err error) Remedy {
	w, _ := errors.AsType[withRemedy](err)
	return w.remedy
}
