using System;
using System.Collections.Generic;
using System.IO;

namespace Strew
{
    public sealed class StrewException : Exception
    {
        public StrewException(string place, string problem, string fix)
            : base($"{place}: {problem}; {fix}") { }

        public static StrewException Damaged(string path, string problem) =>
            new StrewException(path, "it is damaged: " + problem, "write it again with strew");

        /// <summary>Turns the faults of a missing or malformed file into a StrewException.</summary>
        public static T Reading<T>(string path, Func<byte[], T> decode)
        {
            try
            {
                return decode(File.ReadAllBytes(path));
            }
            catch (Exception error) when (error is IOException || error is UnauthorizedAccessException)
            {
                throw new StrewException(path, $"it cannot be read ({error.Message})", "check the path");
            }
            catch (Exception error) when (
                error is FormatException || error is ArgumentException || error is OverflowException ||
                error is InvalidCastException || error is IndexOutOfRangeException ||
                error is KeyNotFoundException)
            {
                throw Damaged(path, $"its content is malformed ({error.Message})");
            }
        }
    }
}
