// Calls the C library as a Unity or Godot script would. The player picks each unit's first legal action, against a trained mind.
using System;
using System.Runtime.InteropServices;
using System.Text;

static class Hexgym
{
    const string Library = "hexgym_c";

    [StructLayout(LayoutKind.Sequential)] public struct GameInfo { public uint Factions, Agents, Units; }
    [StructLayout(LayoutKind.Sequential)] public struct AgentInfo { public uint Faction, Senses, Actions; }
    [StructLayout(LayoutKind.Sequential)] public struct Progress { public uint Status, Tick; public int Winner; }
    [StructLayout(LayoutKind.Sequential)] public struct Unit { public int Present, X, Y, Hp, Fp, Doing, Target; }

    [DllImport(Library)] public static extern UIntPtr hexgym_last_error(byte[] buffer, UIntPtr capacity);
    [DllImport(Library)] public static extern int hexgym_free(uint handle);
    [DllImport(Library)] public static extern int hexgym_game_load(uint files, byte[] name, out uint game);
    [DllImport(Library)] public static extern int hexgym_game_describe(uint game, out GameInfo info);
    [DllImport(Library)] public static extern int hexgym_game_agent(uint game, uint agent, out AgentInfo info);
    [DllImport(Library)] public static extern int hexgym_episode_new(uint game, out uint episode);
    [DllImport(Library)] public static extern int hexgym_episode_set_mind(uint episode, uint faction, uint files, byte[] name);
    [DllImport(Library)] public static extern int hexgym_episode_progress(uint episode, out Progress progress);
    [DllImport(Library)] public static extern int hexgym_episode_due(uint episode, [Out] uint[] agents, UIntPtr capacity, out UIntPtr count);
    [DllImport(Library)] public static extern int hexgym_episode_units(uint episode, [Out] Unit[] units, UIntPtr capacity, out UIntPtr count);
    [DllImport(Library)] public static extern int hexgym_episode_senses(uint episode, uint agent, [Out] float[] senses, UIntPtr capacity, out ulong legal);
    [DllImport(Library)] public static extern int hexgym_episode_choose(uint episode, uint agent, uint action);
    [DllImport(Library)] public static extern int hexgym_episode_step(uint episode);

    // Runtimes differ in how they encode a string by default, so text is passed as bytes.
    public static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text + "\0");

    public static void Check(int status)
    {
        if (status == 0) return;
        var message = new byte[(int)hexgym_last_error(null, UIntPtr.Zero)];
        hexgym_last_error(message, (UIntPtr)message.Length);
        throw new InvalidOperationException(Encoding.UTF8.GetString(message, 0, message.Length - 1));
    }
}

static class Battle
{
    static void ChooseForThePlayer(uint game, uint episode, uint agent)
    {
        Hexgym.Check(Hexgym.hexgym_game_agent(game, agent, out var info));
        if (info.Faction != 1) return;
        Hexgym.Check(Hexgym.hexgym_episode_senses(episode, agent, new float[info.Senses], (UIntPtr)info.Senses, out var legal));
        var action = 0;
        while ((legal >> action & 1) == 0) action++;
        Hexgym.Check(Hexgym.hexgym_episode_choose(episode, agent, (uint)action));
    }

    static void Main()
    {
        Hexgym.Check(Hexgym.hexgym_game_load(0, Hexgym.Utf8("skirmish-3v3"), out var game));
        Hexgym.Check(Hexgym.hexgym_game_describe(game, out var size));
        Hexgym.Check(Hexgym.hexgym_episode_new(game, out var episode));
        Hexgym.Check(Hexgym.hexgym_episode_set_mind(episode, 0, 0, Hexgym.Utf8("master")));

        var due = new uint[size.Agents];
        Hexgym.Progress progress;
        do
        {
            Hexgym.Check(Hexgym.hexgym_episode_due(episode, due, (UIntPtr)due.Length, out var count));
            for (var place = 0; place < (int)count; place++) ChooseForThePlayer(game, episode, due[place]);
            Hexgym.Check(Hexgym.hexgym_episode_step(episode));
            Hexgym.Check(Hexgym.hexgym_episode_progress(episode, out progress));
        } while (progress.Status == 0);

        var units = new Hexgym.Unit[size.Units];
        Hexgym.Check(Hexgym.hexgym_episode_units(episode, units, (UIntPtr)units.Length, out var written));
        Console.WriteLine($"Faction {progress.Winner} won at tick {progress.Tick}, with {written} units in the battle.");
        foreach (var unit in units) Console.WriteLine($"  {unit.Hp} hp at {unit.X}, {unit.Y}");
        Hexgym.Check(Hexgym.hexgym_free(episode));
        Hexgym.Check(Hexgym.hexgym_free(game));
    }
}
