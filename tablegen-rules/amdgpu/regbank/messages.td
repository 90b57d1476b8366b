// Barriers, messages, counters and hardware registers.

def scalar_command_banks : Banks<scalar_commands, [Map<Always, [], Sgpr>]>;
