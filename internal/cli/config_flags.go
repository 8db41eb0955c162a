package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/shopwren/shopwren/internal/config"
)

// addGlobalFlags defines the flags of all commands, and a hook that loads inv.config before any command runs.
func (inv *invocation) addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	configPath := flags.String("config", "", "the optional TOML configuration `FILE`")

	// The flags are parsed before the file is read but must override it, so they are bound to a separate Config.
	flagValues := config.Default()
	bindConfigFlags(flags, &flagValues)

	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if err := inv.applyEnvVars(flags); err != nil {
			return err
		}

		inv.config = config.Default()
		if *configPath != "" {
			if err := inv.config.ReadFile(*configPath); err != nil {
				return err
			}
		}

		if err := applyFlagOverrides(&inv.config, flags); err != nil {
			return err
		}

		inv.applyServerSettings(command)

		return inv.config.Validate()
	}
}

func bindConfigFlags(flags *pflag.FlagSet, cfg *config.Config) {
	flags.StringVar(&cfg.DataDirectory, "data", cfg.DataDirectory, "the `DIR` for the database, keys, images and search index")
	flags.StringVar(&cfg.DatabaseURL, "db", cfg.DatabaseURL, "a PostgreSQL `URL`, to use instead of the embedded SQLite")
	flags.StringVar(&cfg.PublicURL, "public-url", cfg.PublicURL, "the public `URL` of this installation")
	flags.StringVar(&cfg.ContactEmail, "contact", cfg.ContactEmail, "your contact `EMAIL` for site owners; required to fetch public sites")
	flags.StringSliceVar(&cfg.AllowedNetworks, "allow-net", cfg.AllowedNetworks, "a non-public `CIDR` range that the crawler may connect to; repeatable")
	flags.StringVar(&cfg.Resolver, "resolver", cfg.Resolver, "the crawler's DNS server, as `HOST:PORT`")
	flags.IntVar(&cfg.RateLimit, "rate-limit", cfg.RateLimit, "allow `N` requests per minute and client; 0 disables the limits")
	flags.BoolVar(&cfg.JSON, "json", cfg.JSON, "write one JSON object per line")
}

// applyEnvVars sets each flag that is not on the command line from its SHOPWREN_* environment variable.
func (inv *invocation) applyEnvVars(flags *pflag.FlagSet) error {
	for _, flag := range listFlags(flags) {
		variable := toEnvVarName(flag.Name)

		value := inv.Getenv(variable)
		if value == "" || flag.Changed {
			continue
		}

		if err := flags.Set(flag.Name, value); err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
	}

	return nil
}

func toEnvVarName(flagName string) string {
	return "SHOPWREN_" + strings.ToUpper(strings.ReplaceAll(flagName, "-", "_"))
}

// applyFlagOverrides copies the value of each flag that was set, directly or by an environment variable, into cfg.
func applyFlagOverrides(cfg *config.Config, parsedFlags *pflag.FlagSet) error {
	targets := pflag.NewFlagSet("", pflag.ContinueOnError)
	bindConfigFlags(targets, cfg)

	for _, target := range listFlags(targets) {
		source := parsedFlags.Lookup(target.Name)
		if !source.Changed {
			continue
		}

		if err := copyFlagValue(target.Value, source.Value); err != nil {
			return fmt.Errorf("--%s: %w", target.Name, err)
		}
	}

	return nil
}

func copyFlagValue(target, source pflag.Value) error {
	targetSlice, isTargetSlice := target.(pflag.SliceValue)
	sourceSlice, isSourceSlice := source.(pflag.SliceValue)

	if isTargetSlice && isSourceSlice {
		return targetSlice.Replace(sourceSlice.GetSlice())
	}

	return target.Set(source.String())
}

func listFlags(flagSet *pflag.FlagSet) []*pflag.Flag {
	var flags []*pflag.Flag
	flagSet.VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })

	return flags
}

// applyServerSettings overrides the server settings with environment variables and with the command's own flags.
// Secrets have no flags, because other users can read a process's arguments.
func (inv *invocation) applyServerSettings(command *cobra.Command) {
	settingsByFlagName := map[string]*string{
		"listen":            &inv.config.Listen,
		"metrics-listen":    &inv.config.MetricsListenAddr,
		"metrics-token":     &inv.config.MetricsToken,
		"operator-password": &inv.config.OperatorPassword,
		"mail-password":     &inv.config.Mail.Password,
	}

	for name, setting := range settingsByFlagName {
		envValue := inv.Getenv(toEnvVarName(name))
		*setting = cmp.Or(envValue, *setting)

		flag := command.Flags().Lookup(name)
		if flag != nil && flag.Changed {
			*setting = flag.Value.String()
		}
	}
}
