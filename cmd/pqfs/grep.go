package main

import "github.com/spf13/cobra"

func newGrep() *cobra.Command { return &cobra.Command{Use: "grep", Hidden: true} }
