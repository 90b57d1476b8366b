// Barriers, messages, counters and hardware registers.

def scalar_command_banks : Banks<!listconcat(scalar_commands, [G_READCYCLECOUNTER, G_READSTEADYCOUNTER]),
     [Map<Always, [], Sgpr>]>;
