using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text.RegularExpressions;

namespace Strew
{
    /// <summary>A JSON value. Unity's JsonUtility reads neither maps nor nested arrays.</summary>
    public sealed class Json
    {
        const int MostDepth = 100;
        static readonly Regex Token =
            new Regex(@"\G\s*(""(?>[^""\\]+|\\.)*""|[\[\]{}:,]|[\w.+-]+)", RegexOptions.Compiled);

        public readonly List<Json> Items = new List<Json>();
        public readonly Dictionary<string, Json> Members = new Dictionary<string, Json>();
        readonly string source;
        readonly int start, end;

        public static Json Parse(string text)
        {
            int at = 0;
            return new Json(text.TrimStart('\uFEFF'), ref at, 0);
        }

        Json(string text, ref int at, int depth)
        {
            if (depth > MostDepth) throw new FormatException("its JSON is nested too deeply");
            string token = Next(text, ref at);
            source = text;
            start = at - token.Length;
            if (token == "[" || token == "{")
            {
                string close = token == "[" ? "]" : "}";
                for (bool first = true; !Take(text, ref at, close); first = false)
                {
                    if (!first) Expect(text, ref at, ",");
                    if (token == "{")
                    {
                        string key = new Json(text, ref at, depth + 1).Text;
                        Expect(text, ref at, ":");
                        Members[key] = new Json(text, ref at, depth + 1);
                    }
                    else
                    {
                        Items.Add(new Json(text, ref at, depth + 1));
                    }
                }
            }
            end = at;
        }

        /// <summary>As the file spells it.</summary>
        public string Raw => source.Substring(start, end - start);
        public string Text => source[start] == '"'
            ? Regex.Unescape(source.Substring(start + 1, end - start - 2))
            : throw new FormatException("a JSON value should be text");
        public double Number => double.Parse(Raw, NumberStyles.Float, CultureInfo.InvariantCulture);
        public int Whole => checked((int)Number);
        public Json this[string key] => Members[key];
        public Json this[int index] => Items[index];

        /// <summary>Null if it has no such member.</summary>
        public Json Find(string key) => Members.TryGetValue(key, out Json member) ? member : null;
        public List<Json> ItemsOf(string key) => Find(key)?.Items ?? new List<Json>();

        static string Next(string text, ref int at)
        {
            Match match = Token.Match(text, at);
            if (!match.Success) throw new FormatException($"its JSON breaks off at character {at}");
            at += match.Length;
            return match.Groups[1].Value;
        }

        static bool Take(string text, ref int at, string token)
        {
            int after = at;
            if (Next(text, ref after) != token) return false;
            at = after;
            return true;
        }

        static void Expect(string text, ref int at, string token)
        {
            if (!Take(text, ref at, token))
                throw new FormatException($"its JSON lacks a {token} at character {at}");
        }
    }
}
