using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Spawnworker
{
    /// <summary>
    /// A JSON object. One that was read holds JsonObject, List&lt;object&gt;, string, long, double,
    /// bool and null. One to be sent may hold any dictionary, sequence or number.
    /// </summary>
    public sealed class JsonObject : Dictionary<string, object>
    {
        public JsonObject() { }

        public JsonObject(JsonObject other) : base(other) { }

        /// <summary>Null if the key is missing.</summary>
        public object Get(string key) => TryGetValue(key, out var value) ? value : null;

        public string Text(string key) => Get(key) as string;

        public JsonObject Object(string key) => Get(key) as JsonObject;

        public List<object> List(string key) => Get(key) as List<object> ?? new List<object>();

        public override string ToString() => Json.Write(this);
    }

    /// <summary>.NET Standard has no JSON of its own, and Unity's reads no dictionaries.</summary>
    public static class Json
    {
        const int DeepestNesting = 200;
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static object Read(string text) => new Reader(text).Whole();

        /// <exception cref="ArgumentException">JSON cannot hold the value.</exception>
        public static string Write(object value)
        {
            var text = new StringBuilder();
            Write(value, text, 0);
            return text.ToString();
        }

        static void Write(object value, StringBuilder text, int depth)
        {
            if (depth > DeepestNesting) throw new ArgumentException("The value contains itself.");
            if (value == null) text.Append("null");
            else if (value is string words) WriteText(words, text);
            else if (value is bool truth) text.Append(truth ? "true" : "false");
            else if (value is IDictionary entries)
            {
                text.Append('{');
                var separator = "";
                foreach (DictionaryEntry entry in entries)
                {
                    WriteText(Convert.ToString(entry.Key, Invariant), text.Append(separator));
                    Write(entry.Value, text.Append(':'), depth + 1);
                    separator = ",";
                }
                text.Append('}');
            }
            else if (value is IEnumerable items)
            {
                text.Append('[');
                var separator = "";
                foreach (var item in items)
                {
                    Write(item, text.Append(separator), depth + 1);
                    separator = ",";
                }
                text.Append(']');
            }
            else text.Append(Number(value));
        }

        static string Number(object value)
        {
            if (value is double || value is float)
            {
                var real = Convert.ToDouble(value);
                if (!double.IsNaN(real) && !double.IsInfinity(real))
                    return ((IFormattable)value).ToString("R", Invariant);
            }
            else if (value is decimal || (value.GetType().IsPrimitive && !(value is char)))
                return Convert.ToString(value, Invariant);
            throw new ArgumentException($"JSON cannot hold {value} ({value.GetType().Name}).");
        }

        static void WriteText(string words, StringBuilder text)
        {
            text.Append('"');
            foreach (var each in words)
            {
                if (each == '"' || each == '\\') text.Append('\\').Append(each);
                else if (each < ' ' || each > '~') text.Append("\\u").Append(((int)each).ToString("x4"));
                else text.Append(each);
            }
            text.Append('"');
        }

        sealed class Reader
        {
            readonly string text;
            readonly StringBuilder words = new StringBuilder();
            int at;

            public Reader(string text) { this.text = text; }

            public object Whole()
            {
                var value = Value(0);
                SkipSpace();
                if (at < text.Length) throw Fault();
                return value;
            }

            object Value(int depth)
            {
                if (depth > DeepestNesting) throw Fault();
                if (Takes("\"")) return RestOfText();
                if (Takes("{"))
                {
                    var entries = new JsonObject();
                    if (Takes("}")) return entries;
                    do
                    {
                        Expect("\"");
                        var key = RestOfText();
                        Expect(":");
                        entries[key] = Value(depth + 1);
                    } while (Takes(","));
                    Expect("}");
                    return entries;
                }
                if (Takes("["))
                {
                    var items = new List<object>();
                    if (Takes("]")) return items;
                    do items.Add(Value(depth + 1)); while (Takes(","));
                    Expect("]");
                    return items;
                }
                if (Takes("true")) return true;
                if (Takes("false")) return false;
                return Takes("null") ? null : Number();
            }

            object Number()
            {
                var start = at;
                while (at < text.Length && "0123456789+-.eE".IndexOf(text[at]) >= 0) at++;
                var digits = text.Substring(start, at - start);
                if (long.TryParse(digits, NumberStyles.AllowLeadingSign, Invariant, out var whole)) return whole;
                if (double.TryParse(digits, NumberStyles.Float, Invariant, out var real)) return real;
                throw Fault();
            }

            string RestOfText()
            {
                words.Clear();
                for (var each = Next(); each != '"'; each = Next())
                    words.Append(each == '\\' ? Escaped() : each);
                return words.ToString();
            }

            char Escaped()
            {
                var letter = Next();
                if (letter == 'u')
                {
                    var digits = new string(new[] { Next(), Next(), Next(), Next() });
                    return (char)int.Parse(digits, NumberStyles.AllowHexSpecifier, Invariant);
                }
                var index = "\"\\/bfnrt".IndexOf(letter);
                if (index < 0) throw Fault();
                return "\"\\/\b\f\n\r\t"[index];
            }

            char Next()
            {
                if (at == text.Length) throw Fault();
                return text[at++];
            }

            bool Takes(string token)
            {
                SkipSpace();
                if (string.CompareOrdinal(text, at, token, 0, token.Length) != 0) return false;
                at += token.Length;
                return true;
            }

            void Expect(string token)
            {
                if (!Takes(token)) throw Fault();
            }

            void SkipSpace()
            {
                while (at < text.Length && text[at] <= ' ') at++;
            }

            FormatException Fault() => new FormatException($"This is not JSON, at character {at}.");
        }
    }
}
