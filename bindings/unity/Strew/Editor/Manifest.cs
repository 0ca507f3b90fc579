using System.Collections.Generic;
using System.Text;
using System.Text.RegularExpressions;

namespace Strew
{
    public static class Manifest
    {
        const int Version = 1;

        public static bool IsCell(string name) => Regex.IsMatch(name, @"\Acell_-?\d+_-?\d+\.strew\z");

        /// <summary>The names of a world's cell files.</summary>
        public static List<string> Cells(string folder)
        {
            string path = folder + "/manifest.json";
            return StrewException.Reading(path, data =>
            {
                Json manifest = Json.Parse(Encoding.UTF8.GetString(data));
                if (manifest.Find("strew_world") == null)
                    throw new StrewException(path, "it is not the manifest of a world",
                                             "give a folder that strew build wrote");
                if (manifest["strew_world"].Number > Version)
                    throw new StrewException(path, "a later Strew wrote this world", "update the importer");
                if (manifest.Find("unfinished") != null)
                    throw new StrewException(folder, "this world is unfinished",
                                             "wait for its build, or run it again");
                if (manifest.Find("shard") != null)
                    throw new StrewException(folder, "this is one shard of a world",
                                             "join them with strew merge");
                if (manifest["format"].Text != "strew")
                    throw new StrewException(folder, $"its cells are .{manifest["format"].Text} files",
                                             "build it with --format strew");
                List<string> names = manifest["cells"].Items.ConvertAll(cell => cell["files"][0]["name"].Text);
                string odd = names.Find(name => !IsCell(name));
                if (odd != null) throw StrewException.Damaged(path, $"no build names a cell '{odd}'");
                return names;
            });
        }
    }
}
